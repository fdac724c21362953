#include "jit/llvm/evaluator.hpp"

#include <algorithm>

namespace fumo::jit {
namespace {

IrValue word_pointer(IrWriter& writer, std::int64_t position) {
  return writer.offset({"%arguments", "ptr"}, "i64", ir_integer(position));
}

constexpr int kLineBytes = 64;
/// A launch that moves this much leaves little of its output in the caches. Writing past them spares reading each
/// line first, which is a third of a copy's time.
constexpr std::int64_t kStreamedBytes = 24 << 20;

}  // namespace

IrEvaluator::IrEvaluator(IrWriter& writer, const Kernel& kernel, const Dependence& dependence, int vector_axis,
                         int lanes)
    : scope{std::vector<IrValue>(kernel.rank()), std::vector<IrValue>(kernel.code.size()), {}},
      writer_(writer),
      kernel_(kernel),
      dependence_(dependence),
      vector_axis_(vector_axis),
      lanes_(lanes),
      arithmetic_(writer, lanes) {
  std::vector<std::string> elements(kernel.argument_count, "i64");
  for (const Instr& instr : kernel.code) {
    if (instr.op == Op::Load || instr.op == Op::Store) elements[instr.data] = "ptr";
    if (instr.op == Op::Param) elements[instr.data] = ir_element(instr.type);
  }
  for (int word = 0; word < kernel.argument_count; ++word) {
    words_.push_back(writer.load({"", elements[word]}, word_pointer(writer, word)));
  }
  const IrValue stored = bytes_moved(Op::Store);
  const IrValue moved = writer.binary("add", stored, bytes_moved(Op::Load));
  streams_ = writer.binary("and", writer.compare("icmp sge", moved, ir_integer(kStreamedBytes)),
                           writer.compare("icmp sge", stored, ir_integer(kStreamedBytes / 4)));
}

/// Each buffer counts once, by its first access.
IrValue IrEvaluator::bytes_moved(Op op) {
  IrValue total = ir_integer(0);
  std::set<std::int64_t> counted;
  for (const Instr& instr : kernel_.code) {
    if (instr.op != op || !counted.insert(instr.data * 2 + instr.displacement % 2).second) continue;
    IrValue bytes = ir_integer(size_of(instr.type));
    for (int axis = 0; axis < kernel_.rank(); ++axis) {
      if (!kernel_.accesses[instr.access].strides[axis].is(0))
        bytes = writer_.binary("mul", bytes, integer(kernel_.extents[axis]));
    }
    total = writer_.binary("add", total, bytes);
  }
  return total;
}

void IrEvaluator::finish() {
  writer_.when(streams_, [&] { writer_.statement("fence seq_cst"); });
}

IrValue IrEvaluator::type_of(int id) const {
  return {"", ir_element(kernel_.code[id].type), has_axis(dependence_.axes[id], vector_axis_) ? lanes_ : 0};
}

std::vector<int> IrEvaluator::missing(const std::vector<int>& roots) const {
  std::vector<bool> known;
  for (const IrValue& value : scope.values) known.push_back(static_cast<bool>(value));
  return needed_by(kernel_, roots, known);
}

void IrEvaluator::evaluate(const std::vector<int>& roots) {
  for (const int id : missing(roots)) scope.values[id] = emit(id);
}

void IrEvaluator::hoist(const std::vector<int>& roots, AxisSet axes) {
  for (const int id : missing(roots)) {
    const Instr& instr = kernel_.code[id];
    const bool ready = std::ranges::all_of(instr.in, [&](int in) { return in == kNoValue || scope.values[in]; });
    if (ready && (dependence_.axes[id] & axes) == 0 && instr.op != Op::Reduce && instr.op != Op::Store) {
      scope.values[id] = emit(id);
    }
  }
}

IrValue IrEvaluator::combine(int reduce, const IrValue& a, const IrValue& b) {
  const Instr& instr = kernel_.code[reduce];
  return arithmetic_.apply(static_cast<Op>(instr.data), instr.type, instr.type, {a, b, {}});
}

void IrEvaluator::prefetch(const std::vector<int>& roots, int axis, int steps) {
  for (const int id : missing(roots)) {
    const Instr& instr = kernel_.code[id];
    if (instr.op != Op::Load || instr.in[1] != kNoValue) continue;
    const auto& strides = kernel_.accesses[instr.access].strides;
    if (!strides[vector_axis_].is(1) || strides[axis].fixed) continue;
    const IrValue ahead = writer_.binary("mul", integer(strides[axis]), ir_integer(steps));
    const IrValue first =
        writer_.binary("mul", writer_.binary("add", position(instr), ahead), ir_integer(size_of(instr.type)));
    for (int line = 0; line < lanes_ * size_of(instr.type); line += kLineBytes) {
      const IrValue at = writer_.offset(words_[instr.data], "i8", writer_.binary("add", first, ir_integer(line)));
      // For reading, into every level, as data.
      writer_.call({}, "llvm.prefetch.p0", {at, {"0", "i32"}, {"3", "i32"}, {"1", "i32"}});
    }
  }
}

const Instr* IrEvaluator::unsigned_index(int id) const {
  const Instr& cast = kernel_.code[id];
  if (cast.op != Op::Cast || cast.type != DType::UInt64) return nullptr;
  const Instr& index = kernel_.code[cast.in[0]];
  return index.op == Op::Index && index.type == DType::Int64 ? &index : nullptr;
}

std::vector<int> IrEvaluator::range_tests() const {
  AxisSet placed = 0;
  for (int axis = 0; axis < kernel_.rank(); ++axis) placed |= scope.coordinates[axis] ? axis_bit(axis) : 0;
  std::vector<int> tests;
  const auto is_test = [&](int id) { return std::ranges::binary_search(tests, id); };
  for (int id = 0; id < std::ssize(kernel_.code); ++id) {
    const Instr& instr = kernel_.code[id];
    if ((dependence_.axes[id] & ~placed) != 0) continue;
    const auto [a, b, unused] = instr.in;
    const bool is_range =
        instr.op == Op::Lt && unsigned_index(a) != nullptr && unsigned_index(b) != nullptr && dependence_.axes[b] == 0;
    if (is_range || (instr.op == Op::And && is_test(a) && is_test(b))) tests.push_back(id);
  }
  return tests;
}

IrValue IrEvaluator::all_hold(const std::vector<int>& tests) {
  IrValue all{"true", "i1"};
  const auto require = [&](std::string_view comparison, const IrValue& a, const IrValue& b) {
    all = writer_.binary("and", all, writer_.compare(comparison, a, b));
  };
  for (const int id : tests) {
    const Instr& test = kernel_.code[id];
    if (test.op != Op::Lt) continue;
    const Instr& index = *unsigned_index(test.in[0]);
    const IrValue limit = position(*unsigned_index(test.in[1]));
    const IrValue first = position(index);
    const IrValue step = integer(kernel_.accesses[index.access].strides[vector_axis_]);
    require("icmp sge", limit, ir_integer(0));
    require("icmp ult", first, limit);
    require("icmp ult", writer_.binary("add", first, writer_.binary("mul", step, ir_integer(lanes_ - 1))), limit);
  }
  return all;
}

IrValue IrEvaluator::points_holding(const std::vector<int>& tests, IrValue most) {
  for (const int id : tests) {
    const Instr& test = kernel_.code[id];
    if (test.op != Op::Lt) continue;
    const Instr& index = *unsigned_index(test.in[0]);
    const Arg& step = kernel_.accesses[index.access].strides[vector_axis_];
    if (step.is(0)) continue;
    if (!step.is(1)) return ir_integer(lanes_);
    most = writer_.minimum(most, writer_.binary("sub", position(*unsigned_index(test.in[1])), position(index)));
  }
  return most;
}

IrValue IrEvaluator::emit(int id) {
  const Instr& instr = kernel_.code[id];
  std::array<IrValue, 3> in;
  for (std::size_t i = 0; i < in.size(); ++i) in[i] = instr.in[i] == kNoValue ? IrValue{} : scope.values[instr.in[i]];
  switch (instr.op) {
    case Op::Literal: return ir_constant(Number::from_bytes(instr.type, &instr.data));
    case Op::Param: return words_[instr.data];
    case Op::Index: {
      const std::string element = ir_element(instr.type);
      IrValue start = writer_.convert("trunc", position(instr), element);
      if (type_of(id).lanes == 0) return start;
      const IrValue step =
          writer_.convert("trunc", integer(kernel_.accesses[instr.access].strides[vector_axis_]), element);
      return writer_.binary("add", lane_steps(writer_, step, lanes_), start);
    }
    case Op::Load: return load_lanes(writer_, type_of(id), address(id));
    case Op::Store: store(id); return in[2];
    default: return arithmetic_.apply(instr.op, instr.type, kernel_.code[instr.in[0]].type, in);
  }
}

int IrEvaluator::other_part(int id) const {
  Instr other = kernel_.code[id];
  if (other.in[1] != kNoValue || !kernel_.accesses[other.access].strides[vector_axis_].is(2)) return kNoValue;
  other.displacement ^= 1;
  for (int found = 0; found < std::ssize(kernel_.code); ++found) {
    other.in[2] = kernel_.code[found].in[2];
    if (kernel_.code[found] == other && dependence_.stage[found] == dependence_.stage[id]) return found;
  }
  return kNoValue;
}

void IrEvaluator::store(int id) {
  const auto stored = [&](int store) {
    return writer_.splat(scope.values[kernel_.code[store].in[2]], type_of(store).lanes);
  };
  const int other = other_part(id);
  if (other == kNoValue) return store_lanes(writer_, stored(id), address(id));
  if (other > id) return;
  const auto [real, imaginary] = kernel_.code[id].displacement == 0 ? std::pair(id, other) : std::pair(other, id);
  store_pairs(writer_, stored(real), stored(imaginary), address(real));
}

IrValue IrEvaluator::position(const Instr& instr) {
  const Access& access = kernel_.accesses[instr.access];
  // The vector axis comes last, so that the rest of the sum can leave the innermost loop.
  IrValue sum = writer_.binary("add", integer(access.offset), ir_integer(instr.displacement));
  for (const bool along_vector : {false, true}) {
    for (int axis = 0; axis < kernel_.rank(); ++axis) {
      if (access.strides[axis].is(0) || (axis == vector_axis_) != along_vector) continue;
      sum = writer_.binary("add", sum, writer_.binary("mul", scope.coordinates[axis], integer(access.strides[axis])));
    }
  }
  return sum;
}

IrAddress IrEvaluator::address(int id) {
  const Instr& instr = kernel_.code[id];
  IrAddress result{
      words_[instr.data], position(instr), integer(kernel_.accesses[instr.access].strides[vector_axis_]), {}, {}};
  if (instr.in[1] != kNoValue) {
    const IrValue& extra = scope.values[instr.in[1]];
    if (extra.lanes == 0) {
      result.start = writer_.binary("add", result.start, extra);
    } else {
      result.extra = extra;
    }
  }
  if (instr.in[0] != kNoValue) result.mask = scope.values[instr.in[0]];
  if (scope.active && type_of(id).lanes != 0) {
    result.mask = result.mask ? writer_.binary("and", result.mask, scope.active) : scope.active;
  }
  if (instr.op == Op::Store && lanes_ * size_of(instr.type) % kLineBytes == 0) {
    result.bits_against_streaming = writer_.select(streams_, ir_integer(kLineBytes - 1), ir_integer(-1));
  }
  return result;
}

}  // namespace fumo::jit
