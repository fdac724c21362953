// Any text is refused with an argument error, or is a manifest that can be written back, planned and printed.
#include "kernel_cache/manifest.hpp"

#include "jit/cuda_printer.hpp"
#include "jit/kernel_source.hpp"
#include "kernel_cache/variants.hpp"

namespace fumo {
namespace {

void print_kernels(const std::vector<RecordedGraph>& graphs, Target target) {
  for_each_plan(graphs, target, [&](const Plan& plan, const RecordedGraph&) {
    for (const Step& step : plan.steps) {
      if (step.kernel) target == Target::Cuda ? jit::cuda_source(*step.kernel) : jit::host_source(*step.kernel).text;
    }
  });
}

void check_written_back(const RecordedGraph& recorded) {
  const std::string text = to_text(recorded);
  check(to_text(parse_manifest(std::string(kManifestHeader) + text, "copy").at(0)) == text, "a graph reads back");
}

}  // namespace
}  // namespace fumo

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace fumo;
  std::vector<RecordedGraph> graphs;
  try {
    graphs = parse_manifest({data, size}, "input");
    print_kernels(graphs, size % 2 == 0 ? Target::Cuda : Target::Cpu);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Argument) throw;
  }
  for (const RecordedGraph& recorded : graphs) check_written_back(recorded);
  return 0;
}
