#include <algorithm>
#include <csignal>
#include <numeric>
#include <thread>

#include "runtime/cuda/modules.hpp"
#include "runtime/cuda/staging.hpp"
#include "tests/cpp/cuda/fixture.hpp"

namespace fumo::test {
namespace {

using cuda::Staging;

std::string adder(int amount) {
  return R"(extern "C" __global__ void add(int* values, long long count) {
    const long long i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) values[i] += )" +
         std::to_string(amount) + "; }";
}

std::vector<int> counting(std::size_t count, int first = 0) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

TEST_SUITE_BEGIN("CUDA device" * needs_device());

TEST_CASE_FIXTURE(DeviceFixture, "copies of any size come back whole") {
  constexpr std::size_t kSegment = Staging::kSegmentBytes / sizeof(int);
  for (const auto count : {0UL, 1UL, 1000UL, kSegment, kSegment + 1, (Staging::kSegments + 1) * kSegment + 77}) {
    const auto values = counting(count, static_cast<int>(count));
    int* const copy = allocate<int>(count);
    CHECK(reinterpret_cast<std::uintptr_t>(copy) % 256 == 0);
    device.memory().copy(copy, to_device(values), count * sizeof(int));
    CHECK((to_host(copy, count) == values));
  }
}

TEST_CASE_FIXTURE(DeviceFixture, "uploads keep their data while the ring goes round, and a read waits once") {
  constexpr std::size_t kCount = 100003;
  constexpr std::size_t kUploads = 3 * Staging::kSegments * Staging::kSegmentBytes / (kCount * sizeof(int));
  int* const all = allocate<int>(kCount * kUploads);
  const auto syncs = counters.syncs;
  for (std::size_t i = 0; i < kUploads; ++i) {
    device.memory().upload(all + i * kCount, counting(kCount, static_cast<int>(i * kCount)).data(),
                           kCount * sizeof(int));
  }
  CHECK((to_host(all, kCount * kUploads) == counting(kCount * kUploads)));
  CHECK(counters.syncs == syncs + 1);
}

TEST_CASE_FIXTURE(DeviceFixture, "a fill covers just its range") {
  auto* const bytes = to_device<std::uint8_t>({1, 2, 3, 4});
  device.fill(bytes + 1, 9, 2);
  CHECK(to_host(bytes, 4) == std::vector<std::uint8_t>{1, 9, 9, 4});
}

TEST_CASE_FIXTURE(DeviceFixture, "too much memory is refused, and the device carries on") {
  CHECK(device.memory().allocate(device.memory().capacity() + 1) == nullptr);
  CHECK(device.memory().allocate(~std::size_t{0}) == nullptr);
  CHECK(to_host(to_device<int>({7}), 1)[0] == 7);
}

TEST_CASE_FIXTURE(DeviceFixture, "kernels run in order, from any thread") {
  int* const values = to_device(counting(1000));
  const auto add = device.function(adder(5), "add");
  device.launch(add, {4, 256}, values, 1000LL);
  std::thread([&] { device.launch(add, {4, 256}, values, 1000LL); }).join();
  device.launch(add, {0, 256}, values, 1000LL);
  CHECK(to_host(values, 1000) == counting(1000, 10));
}

TEST_CASE_FIXTURE(DeviceFixture, "a launch that the GPU cannot run is an error") {
  int* const value = to_device<int>({0});
  const auto add = device.function(adder(5), "add");
  check_fails(ErrorKind::Range, "2147483648 blocks", [&] { device.launch(add, {1LL << 31, 32}, value, 1LL); });
  check_fails(ErrorKind::Backend, "cannot launch", [&] { device.launch(add, {1, 2048}, value, 1LL); });
  check_fails(ErrorKind::Backend, "CUDA_ERROR_NOT_FOUND", [&] { device.function(adder(5), "subtract"); });
  check_fails(ErrorKind::Backend, "CUDA_ERROR_INVALID_DEVICE", [] { const cuda::Device missing(1000); });
  CHECK(to_host(value, 1)[0] == 0);
}

TEST_CASE_FIXTURE(DeviceFixture, "products are rounded before sums, and denormals are kept") {
  const auto compute = device.function(
      R"(extern "C" __global__ void compute(float* x) { x[0] = x[0] * x[0] - x[1]; x[1] = x[2] / x[3]; })", "compute");
  float* const values = to_device<float>({1 + 0x1p-13F, 1 + 0x1p-12F, 0x1p-140F, 4});
  device.launch(compute, {1, 1}, values);
  CHECK(to_host(values, 2) == std::vector<float>{0, 0x1p-142F});
}

TEST_CASE_FIXTURE(DeviceFixture, "a source is compiled once, and unused code is unloaded past the limit") {
  const TemporaryFolder folder;
  const auto& properties = device.context().properties();
  cuda::Modules modules(device.context(), {properties.architecture, properties.driver_major, DiskCache(folder.path())},
                        2);
  const auto before = counters;
  modules.load(std::vector{adder(1), adder(2), adder(1)});
  const auto held = modules.get(adder(1));
  CHECK(counters.compiles == before.compiles + 2);

  modules.get(adder(3));
  CHECK(modules.get(adder(1)) == held);
  CHECK(counters.disk_hits == before.disk_hits);
  modules.get(adder(2));
  CHECK(counters.disk_hits == before.disk_hits + 1);
  CHECK(counters.compiles == before.compiles + 3);
}

TEST_CASE_FIXTURE(DeviceFixture, "a forked child is refused the GPU, and its parent keeps it") {
  int* const value = to_device<int>({7});
  CHECK(holds_in_child([&] {
    device.memory().release(value);
    try {
      device.synchronize();
    } catch (const Error& error) {
      return std::string(error.what()).find("forked") != std::string::npos;
    }
    return false;
  }));
  CHECK(to_host(value, 1)[0] == 7);
}

TEST_CASE_FIXTURE(DeviceFixture, "threads meet at barriers, shuffles and votes") {
  const auto meet = device.function(R"(
    extern "C" __global__ void __launch_bounds__(64) meet(int* out, int* total) {
      __shared__ int shared[64];
      const int t = threadIdx.x;
      shared[t] = t;
      __syncthreads();
      out += (blockIdx.x * 64 + t) * 7;
      out[0] = shared[63 - t];
      out[1] = __shfl_sync(~0u, t, 3, 8);
      out[2] = __shfl_down_sync(~0u, t + 0.5, 2, 16);
      out[3] = __shfl_up_sync(~0u, t, 1);
      out[4] = __shfl_xor_sync(t & 16 ? 0xffff0000u : 0xffffu, t, 1);
      out[5] = __popc(__ballot_sync(~0u, t % 4 == 0 && t < 40));
      out[6] = __syncthreads_count(t < 50);
      atomicAdd(total, t);
    })",
                                    "meet");
  std::vector<int> expected;
  for (int i = 0; i < 128; ++i) {
    const int t = i % 64;
    expected.insert(expected.end(), {63 - t, t / 8 * 8 + 3, t % 16 < 14 ? t + 2 : t, t % 32 > 0 ? t - 1 : t, t ^ 1,
                                     t < 32 ? 8 : 2, 50});
  }
  int* const out = allocate<int>(expected.size());
  int* const total = to_device<int>({0});
  device.launch(meet, {2, 64}, out, total);
  CHECK(to_host(out, expected.size()) == expected);
  CHECK(to_host(total, 1)[0] == 63 * 64);
}

TEST_SUITE_END();

TEST_CASE_FIXTURE(DeviceFixture, "the stand-in shows what a GPU may hide" * doctest::skip(!on_stand_in())) {
  int* const out = allocate<int>(128);
  CHECK(to_host(out, 128) == std::vector<int>(128, -1));
  const auto race = device.function(R"(
    extern "C" __global__ void race(int* out) {
      __shared__ int shared;
      if (threadIdx.x == 0) shared = 7;
      out[blockIdx.x * 64 + threadIdx.x] = shared;
    })",
                                    "race");
  device.launch(race, {2, 64}, out);
  CHECK(std::ranges::count(to_host(out, 128), -1) == 63);
  CHECK_FALSE(holds_in_child([&] {
    signal(SIGSEGV, [](int) { _exit(1); });
    return *out == 7 || *out == -1;
  }));
}

}  // namespace
}  // namespace fumo::test
