#include "runtime/offline.hpp"

#include <future>
#include <unordered_set>

#include "jit/kernel_source.hpp"
#include "jit/llvm_compiler.hpp"
#include "jit/llvm_compiler/api.hpp"
#include "kernel_cache/variants.hpp"
#include "runtime/cpu/blas.hpp"
#include "runtime/runtime.hpp"

namespace fumo {
namespace {

std::vector<std::string> sources_of_call(const Step& step) {
  std::vector<Tensor> tensors;
  for (const TensorSource& tensor : step.tensors) tensors.push_back({nullptr, tensor.dtype, {}, {}});
  return cuda::sources_of({step.routine, step.option, std::span(tensors).first(tensors.size() - 1), tensors.back()});
}

}  // namespace

std::vector<KernelSource> sources_for(std::span<const RecordedGraph> graphs, Target target) {
  std::vector<KernelSource> sources;
  std::unordered_set<std::string> known;
  for_each_plan(graphs, target, [&](const Plan& plan, const RecordedGraph& recorded) {
    for (const Step& step : plan.steps) {
      if (step.kernel && known.insert(step.kernel->key()).second) {
        sources.push_back(
            {target == Target::Cuda ? jit::cuda_source(*step.kernel) : jit::host_source(*step.kernel).text,
             recorded.origin});
      }
      if (step.kernel || target == Target::Cpu) continue;
      for (std::string& text : sources_of_call(step)) {
        if (known.insert(text).second) sources.push_back({std::move(text), recorded.origin});
      }
    }
  });
  return sources;
}

bool precompile(const std::string& source, int architecture) {
  if (architecture != kHostArchitecture) return cuda::precompile(source, architecture);
  // The caller's stack may be too small for LLVM.
  return std::async(std::launch::async, [&] { return jit::build_for_host(source, DiskCache::configured()).compiled; })
      .get();
}

std::vector<Finding> survey_machine() {
  std::vector<Finding> findings;
  try {
    cuda::survey(findings);
  } catch (const Error& error) {
    findings.push_back({"CUDA", false, error.what()});
  }
  try_finding(findings, "LLVM", [] { return jit::llvm().version; });
  try_finding(findings, "OpenBLAS", cpu::describe_blas);
  return findings;
}

#if !FUMO_WITH_CUDA
std::vector<std::string> cuda::sources_of(const Call& /*call*/) { fail_without_cuda(); }
bool cuda::precompile(const std::string& /*source*/, int /*architecture*/) { fail_without_cuda(); }
std::vector<int> cuda::architectures() { fail_without_cuda(); }
void cuda::survey(std::vector<Finding>& /*findings*/) { fail_without_cuda(); }
#endif

}  // namespace fumo
