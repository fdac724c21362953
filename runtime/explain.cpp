#include "runtime/explain.hpp"

#include <future>

#include "engine/kernel_facts.hpp"
#include "engine/observer.hpp"
#include "jit/kernel_source.hpp"

namespace fumo {
namespace {

/// The same work in loops that the CPU's printer knows. It is for analysis only, as the order of sums differs.
Kernel shaped_for_host(Kernel kernel) {
  if (!kernel.order.lanes.is(1) || kernel.chunked()) kernel.order = {{kHostLanes}, 1, kernel.order.chunk, false};
  kernel.order.run = kernel.width = 1;
  kernel.tails.clear();
  for (Instr& instr : kernel.code) {
    if (instr.op == Op::Nearby) instr.op = Op::Copy;
  }
  return kernel;
}

void explain_kernel(const Kernel& kernel, Arguments arguments, Target target, ExplainedStep& step) {
  const bool on_device = target == Target::Cuda;
  step.kind = kernel.shape_name();
  step.extents = extents_text(kernel, arguments);
  step.source = on_device ? jit::cuda_source(kernel) : jit::host_source(kernel).text;
  step.threads = kernel.threads;
  step.width = kernel.width;
  try {
    const std::string source = on_device ? jit::host_source(shaped_for_host(kernel)).text : step.source;
    // The caller's stack may be too small for LLVM.
    step.analysis = std::async(std::launch::async, [&] { return jit::analyse(source); }).get();
  } catch (const Error& error) {
    step.why_no_analysis = error.what();
  }
}

}  // namespace

std::vector<ExplainedStep> explain(const FlushGraph& graph, Target target) {
  const auto plan = make_plan(graph, std::vector<bool>(graph.integers.size()), target, settings().fusion);
  std::vector<ExplainedStep> steps;
  for (const Step& step : plan->steps) {
    std::vector<std::int64_t> arguments;
    for (const ArgumentSource& source : step.arguments) arguments.push_back(source.integer.value);
    std::vector<Tensor> tensors;
    for (const TensorSource& source : step.tensors) tensors.push_back(source.at(nullptr, {}));
    const Activity launch{Activity::Kind::Launch, &step, {}, arguments, tensors};
    steps.push_back(
        {launch.name(), "library", step.kernel ? "" : to_string(tensors.back().shape), step.members, launch.bytes()});
    if (step.kernel) explain_kernel(*step.kernel, arguments, target, steps.back());
  }
  return steps;
}

}  // namespace fumo
