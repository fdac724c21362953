#include "runtime/cuda/blas.hpp"

#include <array>
#include <complex>

#include "tests/cpp/cuda/fixture.hpp"

namespace fumo::test {
namespace {

/// Small integers, so that every order of summation gives the same result. Lines are padded.
template <class T>
struct Operand {
  Operand(const Dims& extents, bool transposed, bool shared) : shape(extents) {
    const auto line = shape[transposed ? 1 : 2] + 3;
    const auto matrix = line * shape[transposed ? 2 : 1];
    strides = {shared ? 0 : matrix, transposed ? 1 : line, transposed ? line : 1};
    for (int i = 0; i < shape[0] * matrix; ++i) {
      values.emplace_back(i * 7 % 11 - 5);
      if constexpr (!std::is_floating_point_v<T>) values.back().imag(i % 5 - 2);
    }
  }

  [[nodiscard]] T at(int batch, int row, int column) const {
    return values[batch * strides[0] + row * strides[1] + column * strides[2]];
  }

  Dims shape, strides;
  std::vector<T> values;
};

template <class T>
std::vector<T> product(const Operand<T>& left, const Operand<T>& right) {
  std::vector<T> result;
  for (int batch = 0; batch < left.shape[0]; ++batch) {
    for (int row = 0; row < left.shape[1]; ++row) {
      for (int column = 0; column < right.shape[2]; ++column) {
        auto& sum = result.emplace_back();
        for (int i = 0; i < left.shape[2]; ++i) sum += left.at(batch, row, i) * right.at(batch, i, column);
      }
    }
  }
  return result;
}

struct BlasFixture : DeviceFixture {
  cuda::Blas blas{device.context()};

  template <class T>
  std::vector<T> multiply(DType dtype, const Operand<T>& left, const Operand<T>& right) {
    const std::array inputs{Tensor{to_device(left.values), dtype, left.shape, left.strides},
                            Tensor{to_device(right.values), dtype, right.shape, right.strides}};
    const Dims shape{left.shape[0], left.shape[1], right.shape[2]};
    T* const out = allocate<T>(element_count(shape));
    blas.multiply({Routine::MatMul, 0, inputs, {out, dtype, shape, row_major_strides(shape)}});
    return to_host(out, element_count(shape));
  }

  template <class T>
  void check_layouts(DType dtype) {
    for (const auto& [batch, m, k, n] : {std::array{1, 5, 7, 3}, {3, 4, 6, 9}, {2, 1, 1, 1}, {1, 1, 8, 5}}) {
      for (int layout = 0; layout < 8; ++layout) {
        const Operand<T> left({batch, m, k}, (layout & 1) != 0, false);
        const Operand<T> right({batch, k, n}, (layout & 2) != 0, (layout & 4) != 0);
        CAPTURE(layout);
        CHECK(multiply(dtype, left, right) == product(left, right));
      }
    }
  }
};

TEST_SUITE_BEGIN("cuBLAS" * needs_device());

TEST_CASE_FIXTURE(BlasFixture, "products are right in every dtype and layout") {
  check_layouts<float>(DType::SFloat);
  check_layouts<double>(DType::DFloat);
  check_layouts<std::complex<float>>(DType::SComplex);
  check_layouts<std::complex<double>>(DType::DComplex);
}

TEST_CASE_FIXTURE(BlasFixture, "single precision keeps the bits that TF32 would drop") {
  constexpr int kSize = 128;
  constexpr float kFine = 1 + 0x1p-15F;
  Operand<float> left({1, kSize, kSize}, false, false);
  left.strides = row_major_strides(left.shape);
  auto right = left;
  std::ranges::fill(left.values, kFine);
  std::ranges::fill(right.values, 1.0F);
  CHECK(multiply(DType::SFloat, left, right) == std::vector<float>(std::size_t{kSize} * kSize, kSize * kFine));
}

TEST_CASE_FIXTURE(BlasFixture, "a stride that does not fit an int is a range error") {
  Operand<float> left({1, 1, 2}, false, false);
  left.strides[1] = std::int64_t{1} << 31;
  check_fails(ErrorKind::Range, "2147483648", [&] { multiply(DType::SFloat, left, {{1, 2, 2}, false, false}); });
}

TEST_SUITE_END();

}  // namespace
}  // namespace fumo::test
