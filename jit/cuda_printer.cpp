#include "jit/cuda_printer.hpp"

#include "jit/cuda/expressions.hpp"
#include "jit/cuda/loops.hpp"
#include "templates/templates.hpp"

namespace fumo::jit {
namespace {

/// The fields of the kernel's parameter, the parameters of its body, and the values that it passes for those.
std::array<std::string, 3> describe_arguments(const Kernel& kernel) {
  std::vector<const Instr*> users(kernel.argument_count);
  for (const Instr& instr : kernel.code) {
    if (instr.op == Op::Param || instr.op == Op::Load || instr.op == Op::Store) users[instr.data] = &instr;
  }
  std::array<std::string, 3> lists;
  for (int word = 0; word < kernel.argument_count; ++word) {
    const Instr* user = users[word];
    const bool scalar = user != nullptr && user->op == Op::Param;
    const bool pointer = user != nullptr && !scalar;
    std::string type = user == nullptr ? "i64" : cuda_stored_type(user->type);
    if (pointer) type = std::format("{}{}*", user->op == Op::Load ? "const " : "", type);
    const char* comma = word == 0 ? "" : ", ";
    lists[0] += std::format("{} a{}; ", scalar ? "Word<" + type + ">" : type, word);
    lists[1] += std::format("{}{}{} a{}", comma, type, pointer && kernel.reduces() ? " __restrict__" : "", word);
    lists[2] += comma + std::format("a.a{}{}", word, scalar ? ".value" : "");
  }
  return lists;
}

}  // namespace

std::string print_cuda(const Kernel& lowered, const std::string& name) {
  const auto [fields, parameters, values] = describe_arguments(lowered);
  CudaWriter out;
  out.line("using Index = {};", lowered.narrow ? "i32" : "i64");
  out.line("using Count = {};", lowered.narrow ? "u32" : "u64");
  out.line("struct Arguments {{ {}}};", fields);
  // Only a function's parameters can tell the compiler that buffers are apart. A map may overwrite what it reads, and
  // has no loop that would gain.
  out.line("static __device__ __forceinline__ void run({}) {{", parameters);
  (lowered.tiled() ? print_tiles : lowered.reduces() ? print_reduction : print_map)(out, lowered);
  out.line("}}");
  out.line("extern \"C\" __global__ void __launch_bounds__({}) {}(Arguments a) {{ run({}); }}", lowered.threads, name,
           values);
  const std::string_view skeleton = lowered.tiled()     ? template_text("kernel_tile.cu")
                                    : lowered.reduces() ? template_text("kernel_reduce.cu")
                                                        : "";
  return std::format("{}{}{}\n{}", template_text("kernel_prelude.cu"), cuda_helpers(lowered), skeleton, out.text());
}

std::int64_t cuda_block_count(const Kernel& kernel, Arguments arguments) {
  return (kernel.tiled() ? tile_blocks : kernel.reduces() ? reduction_blocks : map_blocks)(kernel, arguments);
}

}  // namespace fumo::jit
