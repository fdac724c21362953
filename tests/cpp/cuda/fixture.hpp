// A device of its own for each test, where the back end in use is CUDA: a GPU or the stand-in.
#pragma once

#include <doctest/doctest.h>

#include <vector>

#include "engine/error.hpp"
#include "engine/lock.hpp"
#include "engine/settings.hpp"
#include "runtime/cuda/device.hpp"
#include "tests/cpp/processes.hpp"

namespace fumo::test {

/// Tests of a device run only when asked for by FUMO_BACKEND=cuda.
inline doctest::skip needs_device() { return {settings().backend != BackendChoice::Cuda}; }

inline bool on_stand_in() { return std::getenv("CUDA_STAND_IN") != nullptr; }

template <class Action>
void check_fails(ErrorKind kind, std::string_view phrase, const Action& action) {
  try {
    action();
    FAIL_CHECK("nothing was thrown");
  } catch (const Error& error) {
    const std::string message = error.what();
    CHECK_MESSAGE(error.kind() == kind, message);
    CHECK_MESSAGE(message.find(phrase) != std::string::npos, message);
  }
}

class DeviceFixture {
 public:
  DeviceFixture() = default;
  ~DeviceFixture() {
    for (void* address : allocated_) device.memory().release(address);
  }
  DeviceFixture(const DeviceFixture&) = delete;
  DeviceFixture& operator=(const DeviceFixture&) = delete;

  template <class T>
  T* allocate(std::size_t count) {
    return static_cast<T*>(allocated_.emplace_back(device.memory().allocate(count * sizeof(T))));
  }

  template <class T>
  T* to_device(const std::vector<T>& values) {
    T* address = allocate<T>(values.size());
    device.memory().upload(address, values.data(), values.size() * sizeof(T));
    return address;
  }

  template <class T>
  std::vector<T> to_host(const T* address, std::size_t count) {
    std::vector<T> values(count);
    device.memory().download(values.data(), address, count * sizeof(T));
    return values;
  }

  Lock lock;
  cuda::Device device{0};

 private:
  std::vector<void*> allocated_;
};

}  // namespace fumo::test
