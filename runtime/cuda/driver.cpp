#include "runtime/cuda/driver.hpp"

#include <pthread.h>

#include <format>

#include "engine/error.hpp"

namespace fumo::cuda {
namespace {

bool inherited = false;

const Driver* start_driver() {
  Driver driver;
  driver.require(driver.cuInit(0), "start the NVIDIA driver (cuInit)");
  pthread_atfork(nullptr, nullptr, [] { inherited = true; });
  // Never destroyed, since arrays may be freed at any point of the exit.
  return new Driver(driver);
}

}  // namespace

void Driver::report(CUresult result, const char* action, Library blamed) const {
  const char* name = nullptr;
  const char* meaning = nullptr;
  const bool known =
      cuGetErrorName(result, &name) == CUDA_SUCCESS && cuGetErrorString(result, &meaning) == CUDA_SUCCESS;
  fail(result == CUDA_ERROR_OUT_OF_MEMORY ? ErrorKind::Memory : ErrorKind::Backend, blamed,
       known ? std::format("cannot {}: {} ({})", action, meaning, name)
             : std::format("cannot {}: CUDA error {}", action, static_cast<int>(result)));
}

const Driver& started_driver() {
  if (inherited) refuse_inherited_driver();
  static const Driver* const driver = start_driver();
  return *driver;
}

bool driver_is_inherited() { return inherited; }

void refuse_inherited_driver() {
  fail(ErrorKind::Backend, Library::Runtime,
       "the GPU cannot be used in a process that was forked after CUDA started; "
       "fork before the first use of an array, or set FUMO_BACKEND=cpu");
}

}  // namespace fumo::cuda
