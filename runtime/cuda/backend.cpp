// The CUDA back end: kernels are printed as CUDA source, and run in order on one stream.
#include <optional>
#include <vector>

#include "engine/lock.hpp"
#include "engine/log.hpp"
#include "jit/cuda_printer.hpp"
#include "jit/lowering.hpp"
#include "runtime/cuda/blas.hpp"
#include "runtime/cuda/device.hpp"
#include "runtime/runtime.hpp"

namespace fumo::cuda {
namespace {

struct DeviceKernel final : Executable {
  explicit DeviceKernel(Kernel adopted) : kernel(std::move(adopted)) {}

  Kernel kernel;
  Function function;  ///< Empty until `prepare` has seen it.
};

DeviceKernel& kernel_of(const Launch& launch) { return static_cast<DeviceKernel&>(*launch.executable); }

class CudaBackend final : public Backend {
 public:
  [[nodiscard]] Target target() const override { return Target::Cuda; }
  HostLoops& host() override { return *host_; }
  DeviceMemory* memory() override { return &device_.memory(); }
  void synchronize() override { device_.synchronize(); }

  std::unique_ptr<Executable> adopt(const Kernel& kernel) override { return std::make_unique<DeviceKernel>(kernel); }

  void prepare(std::span<const Launch> launches) override {
    std::vector<DeviceKernel*> lacking;
    std::vector<std::string> sources;
    for (const auto& launch : launches) {
      auto& executable = kernel_of(launch);
      if (executable.function.handle != nullptr) continue;
      lacking.push_back(&executable);
      sources.push_back(jit::print_cuda(jit::lower(executable.kernel, Target::Cuda)));
      log(LogLevel::Trace, "CUDA source:\n{}", sources.back());
    }
    if (lacking.empty()) return;
    device_.compile(sources);
    for (std::size_t i = 0; i < lacking.size(); ++i) lacking[i]->function = device_.function(sources[i], "kernel");
  }

  void launch(const Launch& launch) override {
    const auto& [kernel, function] = kernel_of(launch);
    // The kernel's one parameter is a struct of all the words.
    const void* parameter = launch.arguments.data();
    device_.launch_with(function, {jit::cuda_block_count(kernel, launch.arguments), kernel.threads}, &parameter);
  }

  void call(const Call& call) override {
    if (call.routine != Routine::MatMul) {
      run_device_routine(device_, call);
    } else if (blas_) {
      blas_->multiply(call);
    } else {
      blocking([&] { blas_.emplace(device_.context()).multiply(call); });
    }
  }

 private:
  Device device_{0};
  std::optional<Blas> blas_;
  std::unique_ptr<HostLoops> host_ = make_host_loops(Target::Cuda);
};

}  // namespace
}  // namespace fumo::cuda

std::unique_ptr<fumo::Backend> fumo::make_cuda_backend() { return std::make_unique<cuda::CudaBackend>(); }
