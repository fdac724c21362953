#include "runtime/runtime.hpp"

#include "engine/error.hpp"
#include "engine/log.hpp"
#include "engine/settings.hpp"
#include "kernel_cache/recorder.hpp"

namespace fumo {
namespace {

std::unique_ptr<Backend> make_chosen_backend() {
  const auto choice = settings().backend;
  if (choice == BackendChoice::Cpu) return make_cpu_backend();
  try {
    return make_cuda_backend();
  } catch (const Error& error) {
    if (choice == BackendChoice::Cuda) {
      fail(ErrorKind::Backend, std::format("FUMO_BACKEND=cuda, but there is no usable GPU: {}", error.what()));
    }
    log(LogLevel::Info, "using the CPU, as there is no usable GPU: {}", error.what());
  }
  return make_cpu_backend();
}

std::unique_ptr<Backend> start_runtime() {
  if (!settings().record.empty()) start_recording(settings().record);
  auto made = make_chosen_backend();
  if (settings().nvtx) start_nvtx_ranges();
  return made;
}

}  // namespace

void install_runtime() { set_backend_factory(start_runtime); }

void fail_without_cuda() {
  fail(ErrorKind::Backend,
       "this Fumo was built for the CPU only; install the CUDA Toolkit, then install the gem again, or in a "
       "checkout run bin/build -DFUMO_CUDA=ON");
}

#if !FUMO_WITH_CUDA
std::unique_ptr<Backend> make_cuda_backend() { fail_without_cuda(); }
void start_nvtx_ranges() {}
#endif

}  // namespace fumo
