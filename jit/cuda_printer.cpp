#include "jit/cuda_printer.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "jit/cuda/expressions.hpp"
#include "jit/cuda/loops.hpp"
#include "templates/templates.hpp"

namespace fumo::jit {
namespace {

constexpr std::size_t kLightCode = 40;

/// Prints a function for the kernel and for each of its tails, then the entry that calls them in turn.
class SourcePrinter {
 public:
  explicit SourcePrinter(const Kernel& lowered) : kernel_(lowered) {}

  std::string print(const std::string& name) && {
    out_.line("using Index = {};", kernel_.narrow ? "i32" : "i64");
    out_.line("using Count = {};", kernel_.narrow ? "u32" : "u64");
    print_part(kernel_);
    for (const Kernel& tail : kernel_.tails) print_part(tail);
    print_entry(name);
    std::string source(template_text("kernel_prelude.cu"));
    for (const std::string_view helpers : templates_) source += template_text(helpers);
    return source + '\n' + out_.text();
  }

 private:
  void print_part(const Kernel& part) {
    std::vector<const Instr*> users(part.argument_count);
    for (const Instr& instr : part.code) {
      if (instr.op == Op::Param || instr.op == Op::Load || instr.op == Op::Store) users[instr.data] = &instr;
      if (const char* helpers = cuda_template_for(instr.op)) templates_.insert(helpers);
    }
    // Only a function's parameters can tell the compiler that buffers are apart. A map may overwrite what it reads, and
    // has no loop that would gain. A tail reads what was written in this launch.
    const bool apart = part.reduces() && calls_.empty();
    std::string parameters = "unsigned block, char* scratch";
    std::string values = calls_.empty() ? "blockIdx.x, scratch" : "0, scratch";
    for (const auto& [word, user] : std::views::enumerate(users)) {
      const bool scalar = user != nullptr && user->op == Op::Param;
      const bool pointer = user != nullptr && !scalar;
      std::string type = user == nullptr ? "i64" : cuda_stored_type(user->type);
      if (pointer) type = std::format("{}{}*", user->op == Op::Load ? "const " : "", type);
      fields_ += std::format("{} a{}; ", scalar ? "Word<" + type + ">" : type, words_);
      parameters += std::format(", {}{} a{}", type, pointer && apart ? " __restrict__" : "", word);
      values += std::format(", a.a{}{}", words_++, scalar ? ".value" : "");
    }
    out_.line("static __device__ __forceinline__ void part{}({}) {{", calls_.size(), parameters);
    calls_.push_back(values);
    if (part.tiled() || part.reduces()) {
      templates_.insert(part.tiled() ? "kernel_tile.cu" : "kernel_reduce.cu");
      scratch_bytes_ = std::max(scratch_bytes_, (part.tiled() ? print_tiles : print_reduction)(out_, part));
    } else {
      print_map(out_, part);
    }
    out_.line("}}");
  }

  void print_entry(const std::string& name) {
    out_.line("struct Arguments {{ {}}};", fields_);
    // Told that a half-full multiprocessor is enough, the compiler spends registers on starting a loop's loads
    // together.
    const bool loads_ahead = kernel_.shape_name() == "reduce" && kernel_.code.size() <= kLightCode;
    out_.line("extern \"C\" __global__ void __launch_bounds__({}{}) {}(Arguments a) {{", kernel_.threads,
              loads_ahead ? std::format(", {}", kMostBlockThreads / kernel_.threads) : "", name);
    out_.line("__shared__ __align__(8) char scratch[{}];", scratch_bytes_);
    for (const auto& [part, values] : std::views::enumerate(calls_)) {
      if (part > 0) out_.line("{}", part == 1 ? "if (!is_last_block()) return;" : "__syncthreads();");
      out_.line("part{}({});", part, values);
    }
    out_.line("}}");
    if (calls_.size() > 1) templates_.insert("kernel_tails.cu");
  }

  const Kernel& kernel_;
  CudaWriter out_;
  std::set<std::string_view> templates_;
  std::string fields_;
  int words_ = 0;
  std::int64_t scratch_bytes_ = 1;
  std::vector<std::string> calls_;
};

}  // namespace

std::string print_cuda(const Kernel& lowered, const std::string& name) { return SourcePrinter(lowered).print(name); }

std::int64_t cuda_block_count(const Kernel& kernel, Arguments arguments) {
  return (kernel.tiled() ? tile_blocks : kernel.reduces() ? reduction_blocks : map_blocks)(kernel, arguments);
}

}  // namespace fumo::jit
