// The CUDA back end: kernels are printed as CUDA source, and run in order on one stream of each GPU.
#include <vector>

#include "engine/lock.hpp"
#include "engine/log.hpp"
#include "jit/cuda_printer.hpp"
#include "jit/kernel_source.hpp"
#include "runtime/cuda/blas.hpp"
#include "runtime/cuda/cudnn.hpp"
#include "runtime/cuda/events.hpp"
#include "runtime/cuda/gpus.hpp"
#include "runtime/runtime.hpp"

namespace fumo::cuda {
namespace {

struct DeviceKernel final : Executable {
  explicit DeviceKernel(Kernel adopted) : kernel(std::move(adopted)) {}

  /// On the current device. Empty until `prepare` has seen it there.
  Function& function() {
    if (functions.size() <= current_device) functions.resize(current_device + 1);
    return functions[current_device];
  }

  Kernel kernel;
  std::vector<Function> functions;
};

DeviceKernel& kernel_of(const Launch& launch) { return static_cast<DeviceKernel&>(*launch.executable); }

class CudaBackend final : public Backend {
 public:
  [[nodiscard]] Target target() const override { return Target::Cuda; }
  HostLoops& host() override { return *host_; }
  DeviceMemory* memory() override { return &device().memory(); }
  void synchronize() override { gpus_.synchronize(); }

  std::unique_ptr<Mark> mark() override {
    auto event = std::make_unique<Event>(device().context(), CU_EVENT_DEFAULT);
    event->record(device().stream());
    return event;
  }

  std::unique_ptr<Executable> adopt(const Kernel& kernel) override { return std::make_unique<DeviceKernel>(kernel); }

  void prepare(std::span<const Launch> launches) override {
    std::vector<DeviceKernel*> lacking;
    std::vector<std::string> sources;
    for (const auto& launch : launches) {
      auto& executable = kernel_of(launch);
      if (executable.function().handle != nullptr) continue;
      lacking.push_back(&executable);
      sources.push_back(jit::cuda_source(executable.kernel));
      log(LogLevel::Trace, "CUDA source:\n{}", sources.back());
    }
    if (lacking.empty()) return;
    device().compile(sources);
    for (std::size_t i = 0; i < lacking.size(); ++i) {
      lacking[i]->function() = device().function(sources[i], std::string(title_of(sources[i])).c_str());
    }
  }

  void launch(const Launch& launch) override {
    const Kernel& kernel = kernel_of(launch).kernel;
    const Function& function = kernel_of(launch).function();
    device().enqueue(function, {jit::cuda_block_count(kernel, launch.arguments), kernel.threads}, launch);
  }

  void submit() override { device().submit(); }

  void call(const Call& call) override {
    if (is_convolution(call.routine)) return device().library<Cudnn>().convolve(call);
    if (call.routine != Routine::MatMul) {
      run_device_routine(device(), call);
    } else {
      device().library<Blas>().multiply(call);
    }
  }

  Gpus& gpus() { return gpus_; }

 private:
  Device& device() { return gpus_.current(); }

  Gpus gpus_;
  std::unique_ptr<HostLoops> host_ = make_host_loops(Target::Cuda);
};

}  // namespace

Gpus& gpus() {
  auto* in_use = dynamic_cast<CudaBackend*>(&backend());
  if (in_use == nullptr) fail(ErrorKind::Backend, Library::Runtime, "this needs a GPU, and Fumo is not running on one");
  return in_use->gpus();
}

}  // namespace fumo::cuda

std::unique_ptr<fumo::Backend> fumo::make_cuda_backend() { return std::make_unique<cuda::CudaBackend>(); }
