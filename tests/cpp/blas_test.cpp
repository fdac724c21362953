#include "runtime/cpu/blas.hpp"

#include "jit/shared_library.hpp"
#include "runtime/cpu/loops.hpp"
#include "tests/cpp/changed_settings.hpp"
#include "tests/cpp/immediate_maps.hpp"

using namespace fumo;
using namespace fumo::test;

namespace {

/// A batch of matrices with padding after each row or column, and small whole elements, so that sums are exact.
template <class T>
struct Matrices {
  Matrices(const Dims& shape, bool transposed, bool shared) : data(shape[0] * (shape[1] + 1) * (shape[2] + 1)) {
    const std::int64_t batch = shared ? 0 : (shape[1] + 1) * (shape[2] + 1);
    tensor = {data.data(), dtype_of<T>(), shape,
              transposed ? Dims{batch, 1, shape[1] + 1} : Dims{batch, shape[2] + 1, 1}};
    std::minstd_rand random(shape[1]);
    for (T& value : data) {
      value = T(static_cast<float>(random() % 7) - 3);
      if constexpr (!std::is_floating_point_v<T>) value.imag(static_cast<float>(random() % 3));
    }
  }
  [[nodiscard]] T at(std::int64_t batch, std::int64_t row, std::int64_t column) const {
    return data[batch * tensor.strides[0] + row * tensor.strides[1] + column * tensor.strides[2]];
  }

  std::vector<T> data;
  Tensor tensor;
};

template <class T>
std::vector<T> product(const Matrices<T>& a, const Matrices<T>& b, std::int64_t largest_int = INT_MAX) {
  const Dims shape{a.tensor.shape[0], a.tensor.shape[1], b.tensor.shape[2]};
  std::vector<T> c(element_count(shape), T(NAN));
  const Tensor output{c.data(), dtype_of<T>(), shape, row_major_strides(shape)};
  cpu::multiply_matrices({Routine::MatMul, 0, std::array{a.tensor, b.tensor}, output}, largest_int);
  return c;
}

template <class T>
std::vector<T> plain_product(const Matrices<T>& a, const Matrices<T>& b, std::int64_t stride = 1) {
  const std::int64_t m = a.tensor.shape[1];
  const std::int64_t n = b.tensor.shape[2];
  std::vector<T> c;
  for (std::int64_t i = 0; i < a.tensor.shape[0] * m * n; i += stride) {
    T& sum = c.emplace_back();
    for (int k = 0; k < a.tensor.shape[2]; ++k) sum += a.at(i / n / m, i / n % m, k) * b.at(i / n / m, k, i % n);
  }
  return c;
}

}  // namespace

TEST_CASE_TEMPLATE("matrix products take any layout, and sizes past BLAS's integers", T, float, double,
                   std::complex<float>, std::complex<double>) {
  for (const auto& [m, k, n] : {std::array{1, 1, 1}, {1, 5, 3}, {4, 1, 6}, {7, 3, 1}, {9, 11, 3}, {3, 4, 10}}) {
    for (int layout = 0; layout < 8; ++layout) {
      const Matrices<T> a({2, m, k}, (layout & 1) != 0, false);
      const Matrices<T> b({2, k, n}, (layout & 2) != 0, (layout & 4) != 0);
      CHECK(product(a, b) == plain_product(a, b));
      CHECK(product(a, b, 5) == plain_product(a, b));
    }
  }
}

TEST_CASE_TEMPLATE("each instruction set's thin product is right at every edge of its blocks", T, float, double) {
  const auto operand = [](const Tensor& of) {
    return cpu::RealProduct::Operand{of.data, of.strides[1], of.strides[2]};
  };
  std::vector<std::array<int, 3>> sizes{{193, 3, 5}, {7, 129, 9}, {13, 257, 2}, {6, 128, 3}};
  for (int n = 1; n <= 66; ++n) sizes.push_back({1 + n % 13, 1 + n % 4, n});
  for (const cpu::Loops& loops : cpu::supported_loops()) {
    if (loops.product(dtype_of<T>()) == nullptr) continue;
    for (const auto& [m, k, n] : sizes) {
      for (int layout = 0; layout < 8; ++layout) {
        const Matrices<T> a({1, m, k}, (layout & 1) != 0, false);
        const Matrices<T> b({1, k, n}, (layout & 2) != 0, false);
        const bool accumulate = (layout & 4) != 0;
        // The element after each row must stay as it is.
        std::vector<T> found(m * (n + 1), 100), expected = found;
        const auto plain = plain_product(a, b);
        for (int i = 0; i < m * n; ++i) expected[i + i / n] = plain[i] + (accumulate ? 100 : 0);
        loops.product(dtype_of<T>())({operand(a.tensor), operand(b.tensor), found.data(), n + 1, m, n, k, accumulate});
        CHECK(found == expected);
      }
    }
  }
}

TEST_CASE("a tiled matrix product is right, and has the same bits on any number of threads") {
  const ChangedSettings changed;
  Matrices<float> a({1, 531, 300}, true, false);
  const Matrices<float> b({1, 300, 413}, false, false);
  constexpr std::size_t kSampleStride = 97;
  const auto whole = product(a, b);
  std::vector<float> samples;
  for (std::size_t i = 0; i < whole.size(); i += kSampleStride) samples.push_back(whole[i]);
  CHECK(samples == plain_product(a, b, kSampleStride));
  for (float& value : a.data) value /= 7;
  settings().threads = 1;
  const auto alone = product(a, b);
  settings().threads = 3;
  CHECK(product(a, b) == alone);
}

TEST_CASE("a matrix product leaves OpenBLAS's thread count as it was") {
  const Matrices<std::complex<double>> a({1, 2, 2}, false, false);
  product(a, a);
  const SharedLibrary library({"libopenblas.so.0"}, "install it");
  library.function<void (*)(int)>("openblas_set_num_threads")(2);
  const auto threads = library.function<int (*)()>("openblas_get_num_threads");
  const int before = threads();
  product(a, a);
  CHECK(threads() == before);
}
