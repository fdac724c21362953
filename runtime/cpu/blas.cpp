#include "runtime/cpu/blas.hpp"

#include <array>
#include <cstdlib>

#include "engine/error.hpp"
#include "engine/lock.hpp"
#include "jit/shared_library.hpp"
#include "runtime/cpu/half_product.hpp"
#include "runtime/cpu/loops.hpp"
#include "runtime/cpu/stack.hpp"
#include "runtime/cpu/thread_pool.hpp"

namespace fumo::cpu {
namespace {

constexpr std::size_t kBlasStackBytes = 256 << 10;
/// Multiply-adds that take about 20 microseconds: the least worth giving to another thread.
constexpr double kThreadProducts = 1 << 20;
/// And about a millisecond: the least worth letting the front end's other threads run for.
constexpr double kBlockingProducts = 1 << 26;

// The values that CBLAS gives its enumerations.
constexpr int kRowMajor = 101, kAsIs = 111, kTransposed = 112;

/// `Factor` is a real number, or the address of a complex one.
template <class Factor>
using Gemm = void (*)(int order, int transpose_a, int transpose_b, int m, int n, int k, Factor alpha, const void* a,
                      int lda, const void* b, int ldb, Factor beta, void* c, int ldc);

/// OpenBLAS picks kernels by CPU model, and gives a model newer than itself narrow ones, at half the speed or less.
/// Features are a better guide. It reads this variable only while loading, and a user's own choice stands.
class KernelChoice {
 public:
  // NOLINTBEGIN(concurrency-mt-unsafe): the front end's other threads are not running
  KernelChoice() {
#ifdef __x86_64__
    is_ours_ = has_avx2() && std::getenv(kVariable) == nullptr;
    if (is_ours_) setenv(kVariable, has_avx512() ? "SkylakeX" : "Haswell", 0);
#endif
  }
  ~KernelChoice() {
    if (is_ours_) unsetenv(kVariable);
  }
  // NOLINTEND(concurrency-mt-unsafe)
  KernelChoice(const KernelChoice&) = delete;
  KernelChoice& operator=(const KernelChoice&) = delete;

 private:
  static constexpr const char* kVariable = "OPENBLAS_CORETYPE";
  bool is_ours_ = false;
};

SharedLibrary open_library() {
  const KernelChoice choice;
  return {{"libopenblas.so.0"}, "matrix products need OpenBLAS, so install libopenblas0"};
}

struct Blas {
  SharedLibrary library = open_library();
  Gemm<float> sgemm = library.function<Gemm<float>>("cblas_sgemm");
  Gemm<double> dgemm = library.function<Gemm<double>>("cblas_dgemm");
  Gemm<const void*> cgemm = library.function<Gemm<const void*>>("cblas_cgemm");
  Gemm<const void*> zgemm = library.function<Gemm<const void*>>("cblas_zgemm");
  int (*get_threads)() = library.function<int (*)()>("openblas_get_num_threads");
  void (*set_threads)(int) = library.function<void (*)(int)>("openblas_set_num_threads");
};

const Blas& blas() {
  static const Blas loaded;
  return loaded;
}

/// The setting belongs to the whole process, so it is put back for OpenBLAS's other users.
class SingleThreaded {
 public:
  SingleThreaded() : previous_(blas().get_threads()) {
    if (previous_ != 1) blas().set_threads(1);
  }
  ~SingleThreaded() {
    if (previous_ != 1) blas().set_threads(previous_);
  }
  SingleThreaded(const SingleThreaded&) = delete;
  SingleThreaded& operator=(const SingleThreaded&) = delete;

 private:
  int previous_;
};

/// Part of one matrix of a batch, as BLAS wants it described.
struct Piece {
  Piece(const Tensor& tensor, std::int64_t batch, std::int64_t row, std::int64_t column, int rows, int columns) {
    const std::int64_t row_stride = tensor.strides[1];
    const std::int64_t column_stride = tensor.strides[2];
    const std::int64_t position = batch * tensor.strides[0] + row * row_stride + column * column_stride;
    data = static_cast<char*>(tensor.data) + position * size_of(tensor.dtype);
    // The stride of an axis of length 1 says nothing, and may not fit.
    if ((column_stride == 1 || columns == 1) && (row_stride >= columns || rows == 1)) {
      leading = rows == 1 ? columns : static_cast<int>(row_stride);
    } else {
      layout = kTransposed;
      leading = columns == 1 ? rows : static_cast<int>(column_stride);
    }
  }

  void* data;
  int layout = kAsIs;
  int leading;
};

std::int64_t divide_up(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

class Product {
 public:
  Product(const Tensor& a, const Tensor& b, const Tensor& c, std::int64_t largest_int)
      : a_(a), b_(b), c_(c), m_(c_.shape[1]), n_(c_.shape[2]), k_(a_.shape[2]) {
    // Along an axis whose stride does not fit, a tile has length 1.
    const auto limit = [&](std::int64_t extent, std::int64_t stride, std::int64_t other_stride) {
      return std::max(stride, other_stride) > largest_int ? 1 : std::min(extent, largest_int);
    };
    tile_m_ = limit(m_, a_.strides[1], n_);
    tile_n_ = limit(n_, b_.strides[2], 1);
    tile_k_ = limit(k_, a_.strides[2], b_.strides[1]);
  }

  void split_for_threads() {
    while (is_worth_halving()) {
      std::int64_t& side = tile_m_ >= tile_n_ ? tile_m_ : tile_n_;
      side = divide_up(side, 2 * kTileMultiple) * kTileMultiple;
    }
  }

  [[nodiscard]] std::int64_t tile_count() const {
    return c_.shape[0] * divide_up(m_, tile_m_) * divide_up(n_, tile_n_);
  }
  [[nodiscard]] double tile_work() const {
    return static_cast<double>(tile_m_ * tile_n_) * static_cast<double>(k_) * (is_complex(c_.dtype) ? 4 : 1);
  }

  void run_tile(std::int64_t tile, bool accumulate) const {
    const std::int64_t across = divide_up(n_, tile_n_);
    const std::int64_t down = divide_up(m_, tile_m_);
    const std::int64_t batch = tile / across / down;
    const std::int64_t row = tile / across % down * tile_m_;
    const std::int64_t column = tile % across * tile_n_;
    const auto m = static_cast<int>(std::min(tile_m_, m_ - row));
    const auto n = static_cast<int>(std::min(tile_n_, n_ - column));
    void* c = static_cast<char*>(c_.data) + ((batch * m_ + row) * n_ + column) * size_of(c_.dtype);
    if (const ProductLoop loop = direct_loop()) {
      return loop({operand(a_, batch, row, 0), operand(b_, batch, 0, column), c, n_, m, n, k_, accumulate});
    }
    for (std::int64_t depth = 0; depth < k_; depth += tile_k_) {
      const auto k = static_cast<int>(std::min(tile_k_, k_ - depth));
      gemm({a_, batch, row, depth, m, k}, {b_, batch, depth, column, k, n}, c, {m, n, k}, accumulate || depth > 0);
    }
  }

 private:
  /// Tiles start on whole vectors and cache lines.
  static constexpr std::int64_t kTileMultiple = 16;

  /// Null where BLAS is quicker: its packing pays when both sides are long, and it transposes the right operand faster.
  [[nodiscard]] ProductLoop direct_loop() const {
    constexpr std::int64_t kLongestShortSide = 256, kRowsToRepayTransposing = 96;
    if (is_complex(c_.dtype) || std::min(m_, n_) > kLongestShortSide) return nullptr;
    return b_.strides[2] == 1 || m_ >= kRowsToRepayTransposing ? host_loops().product(c_.dtype) : nullptr;
  }

  static RealProduct::Operand operand(const Tensor& tensor, std::int64_t batch, std::int64_t row, std::int64_t column) {
    return {Piece(tensor, batch, row, column, 1, 1).data, tensor.strides[1], tensor.strides[2]};
  }

  /// Each tile packs its operands anew, so the more tiles there are, the larger a side must be to split again.
  [[nodiscard]] bool is_worth_halving() const {
    struct Rule {
      std::int64_t below_tiles, side;
      double work;
    };
    constexpr std::array kRules{Rule{2, 32, 2 * kThreadProducts}, Rule{16, 256, 16 * kThreadProducts},
                                Rule{256, 1024, 16 * kThreadProducts}};
    if (tile_work() < kRules[0].work) return false;
    return std::ranges::any_of(kRules, [&](const Rule& rule) {
      return tile_count() < rule.below_tiles && std::max(tile_m_, tile_n_) >= rule.side && tile_work() >= rule.work;
    });
  }

  void gemm(const Piece& a, const Piece& b, void* c, std::array<int, 3> sizes, bool accumulate) const {
    const auto run = [&](auto function, auto alpha, auto beta) {
      function(kRowMajor, a.layout, b.layout, sizes[0], sizes[1], sizes[2], alpha, a.data, a.leading, b.data, b.leading,
               beta, c, sizes[0] == 1 ? sizes[1] : static_cast<int>(n_));
    };
    // As a complex number, 1 starts at the first of these and 0 at the second.
    static constexpr std::array<float, 3> kSingles{1, 0, 0};
    static constexpr std::array<double, 3> kDoubles{1, 0, 0};
    const int beta = accumulate ? 0 : 1;
    switch (c_.dtype) {
      case DType::SFloat: return run(blas().sgemm, kSingles[0], kSingles[beta]);
      case DType::DFloat: return run(blas().dgemm, kDoubles[0], kDoubles[beta]);
      case DType::SComplex: return run(blas().cgemm, kSingles.data(), &kSingles[beta]);
      case DType::DComplex: return run(blas().zgemm, kDoubles.data(), &kDoubles[beta]);
      default: fail_internally("BLAS multiplies floats and complex numbers");
    }
  }

  const Tensor &a_, &b_, &c_;
  std::int64_t m_, n_, k_;
  std::int64_t tile_m_, tile_n_, tile_k_;
};

}  // namespace

void multiply_matrices(const Call& call, std::int64_t largest_int) {
  if (is_half(call.inputs[0].dtype)) return multiply_halves(call);
  Product product(call.inputs[0], call.inputs[1], call.output, largest_int);
  product.split_for_threads();
  spread_products(product.tile_count(), product.tile_work(), [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t tile = begin; tile < end; ++tile) product.run_tile(tile, false);
  });
}

void spread_products(std::int64_t count, double task_work,
                     const std::function<void(std::int64_t, std::int64_t)>& work) {
  const SingleThreaded single_threaded;
  const auto grain = static_cast<std::int64_t>(kThreadProducts / task_work);
  const auto run = [&] { with_stack_room(kBlasStackBytes, [&] { parallel_for(count, grain, work); }); };
  if (task_work * static_cast<double>(count) < kBlockingProducts) return run();
  blocking(run);
}

void multiply_here(const Tensor& a, const Tensor& b, const Tensor& product, bool accumulate) {
  const Product whole(a, b, product, INT_MAX);
  for (std::int64_t tile = 0; tile < whole.tile_count(); ++tile) whole.run_tile(tile, accumulate);
}

std::string describe_blas() { return blas().library.function<const char* (*)()>("openblas_get_config")(); }

}  // namespace fumo::cpu
