#include "engine/kernel_facts.hpp"

#include <xxhash.h>

#include <algorithm>
#include <cctype>
#include <format>
#include <map>

#include "engine/graph/layout.hpp"

namespace fumo {
namespace {

constexpr std::size_t kWordsInName = 3;

struct NameWord {
  std::string text;
  int weight;
};

NameWord word_for_name(const Instr& instr) {
  const bool reduces = instr.op == Op::Reduce;
  const Op op = reduces ? static_cast<Op>(instr.data) : instr.op;
  std::string text(info(op).name);
  if (reduces && (op == Op::Add || op == Op::Mul)) text = op == Op::Add ? "sum" : "prod";
  for (char& letter : text) letter = static_cast<char>(std::tolower(letter));
  return {text, static_cast<int>(reduces ? Cost::Library : info(op).cost)};
}

/// The bytes of one buffer that a kernel touches.
struct Traffic {
  std::int64_t touched = 0;
  Span reach;
  bool gathers = false;

  /// `axes` are those along which the position changes.
  void add(const Kernel& kernel, const Instr& instr, AxisSet axes, Arguments arguments) {
    const Access& access = kernel.accesses[instr.access];
    Layout layout{{}, {}, access.offset.get(arguments)};
    for (int axis = 0; axis < kernel.rank(); ++axis) {
      if (!has_axis(axes, axis)) continue;
      layout.shape.push_back(kernel.extents[axis].get(arguments));
      layout.strides.push_back(access.strides[axis].get(arguments));
    }
    touched += element_count(layout.shape) * size_of(instr.type);
    const Span span = layout.span();
    const std::int64_t part = size_of(info(instr.type).real);
    reach.include({span.begin * part, (span.end - 1) * part + size_of(instr.type)});
    gathers = gathers || instr.in[1] != kNoValue;
  }
};

}  // namespace

std::string kernel_name(const Kernel& kernel) {
  std::vector<NameWord> words;
  for (const Instr& instr : kernel.code) {
    if (instr.op == Op::Index || instr.op == Op::Load || instr.op == Op::Store || instr.op == Op::Nearby) continue;
    NameWord word = word_for_name(instr);
    if (word.weight > 0 && std::ranges::count(words, word.text, &NameWord::text) == 0) words.push_back(std::move(word));
  }
  while (words.size() > kWordsInName) words.erase(std::ranges::min_element(words, {}, &NameWord::weight));
  std::string name(kernel.shape_name());
  for (const NameWord& word : words) name += '_' + word.text;
  const std::string key = kernel.key();
  return std::format("{}{}_{:06x}", name, words.empty() ? "_copy" : "", XXH3_64bits(key.data(), key.size()) >> 40);
}

std::string extents_text(const Kernel& kernel, Arguments arguments) {
  std::string text;
  for (int axis = 0; axis < kernel.rank(); ++axis) {
    const char* separator = axis == kernel.outer_rank ? " over " : "x";
    text += std::format("{}{}", axis == 0 ? "" : separator, kernel.extents[axis].get(arguments));
  }
  return text;
}

std::int64_t bytes_moved(const Kernel& kernel, Arguments arguments) {
  std::vector<AxisSet> varies(kernel.code.size());
  std::map<std::int64_t, Traffic> buffers;
  for (std::size_t id = 0; id < kernel.code.size(); ++id) {
    const Instr& instr = kernel.code[id];
    AxisSet axes = 0;
    for (int axis = 0; instr.access != kNoValue && axis < kernel.rank(); ++axis) {
      if (!kernel.accesses[instr.access].strides[axis].is(0)) axes |= axis_bit(axis);
    }
    if (instr.op == Op::Load || instr.op == Op::Store) {
      if (instr.in[1] != kNoValue) axes |= varies[instr.in[1]];
      buffers[instr.data].add(kernel, instr, axes, arguments);
    } else {
      for (const int operand : instr.in) axes |= operand == kNoValue ? 0 : varies[operand];
    }
    varies[id] = instr.op == Op::Reduce ? axes & ~kernel.reduced_axes() : axes;
  }
  std::int64_t total = 0;
  for (const auto& [address, buffer] : buffers) {
    total += buffer.gathers ? buffer.touched : std::min(buffer.touched, buffer.reach.size());
  }
  arguments = arguments.subspan(kernel.argument_count);
  for (const Kernel& tail : kernel.tails) {
    total += bytes_moved(tail, arguments);
    arguments = arguments.subspan(tail.argument_count);
  }
  return total;
}

}  // namespace fumo
