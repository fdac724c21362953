#include "runtime/runtime.hpp"

#include "engine/error.hpp"
#include "engine/log.hpp"
#include "engine/settings.hpp"

namespace fumo {
namespace {

std::unique_ptr<Backend> make_chosen_backend() {
  const auto choice = settings().backend;
  if (choice == BackendChoice::Cpu) return make_cpu_backend();
  try {
    return make_cuda_backend();
  } catch (const Error& error) {
    if (choice == BackendChoice::Cuda) {
      fail(ErrorKind::Backend, fmt::format("FUMO_BACKEND=cuda, but there is no usable GPU: {}", error.what()));
    }
    log(LogLevel::Info, "using the CPU, as there is no usable GPU: {}", error.what());
  }
  return make_cpu_backend();
}

}  // namespace

void install_runtime() { set_backend_factory(make_chosen_backend); }

#if !FUMO_WITH_CUDA
std::unique_ptr<Backend> make_cuda_backend() {
  fail(ErrorKind::Backend,
       "this Fumo was built for the CPU only; install the CUDA Toolkit and run bin/build -DFUMO_CUDA=ON");
}
#endif

}  // namespace fumo
