// Real matrix products that read the left operand where it lies. See elementwise.hpp for the rules of this folder.
//
// BLAS first repacks both operands, which is most of its time when one side of the product is short.
#pragma once

#include "runtime/cpu/loops/vectors.hpp"

#if defined(__AVX2__) && defined(__FMA__)
namespace fumo::cpu {
namespace {  // NOLINT(google-build-namespaces,cert-dcl59-cpp,misc-anonymous-namespace-in-header)

constexpr int kMostVectors = FUMO_VECTOR_BYTES == 64 ? 4 : 2;

/// This many rows of `kMostVectors` sums fill the registers.
constexpr int kStripRows = 6;
/// A panel of the right operand this deep stays in the first cache, and a block of this many left rows in the second.
constexpr int kPanelDepth = 128;
constexpr int kBlockRows = 32 * kStripRows;

constexpr std::int64_t least(std::int64_t a, std::int64_t b) { return a < b ? a : b; }

/// Copies `count` elements, at most a vector's, without a call for the usual whole vector.
template <class T>
void copy_lanes(void* to, const void* from, std::int64_t count) {
  if (count >= kWidth<T>) return void(__builtin_memcpy(to, from, sizeof(Vector<T>)));
#ifdef __AVX512F__
  const __mmask16 words = (1U << (count * sizeof(T) / 4)) - 1;
  _mm512_mask_storeu_ps(to, words, _mm512_maskz_loadu_ps(words, from));
#else
  const __m256i words =
      _mm256_cmpgt_epi32(_mm256_set1_epi32(count * sizeof(T) / 4), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
  _mm256_maskstore_ps(static_cast<float*>(to), words, _mm256_maskload_ps(static_cast<const float*>(from), words));
#endif
}

/// The columns of `part`'s right operand, which need `kVectors` vectors, padded with zeros.
template <class T, int kVectors>
class Panel {
 public:
  explicit Panel(const RealProduct& part) : part_(part) {
    for (std::int64_t step = 0; step < part.depth; ++step) {
      const T* line = static_cast<const T*>(part.right.data) + step * part.right.row_stride;
      lines_[step][kVectors - 1] = Vector<T>{};
      if (part.right.column_stride == 1) {
        for (int v = 0; v < kVectors; ++v) {
          __builtin_prefetch(line + part.depth * part.right.row_stride + v * kWidth<T>, 0, 2);
          copy_lanes<T>(&lines_[step][v], line + v * kWidth<T>, lanes(v));
        }
      } else {
        T* lanes = reinterpret_cast<T*>(lines_[step]);
        for (std::int64_t i = 0; i < part.columns; ++i) lanes[i] = line[i * part.right.column_stride];
      }
    }
  }

  /// Computes the strip of the product that starts at `row`. Past the last row it repeats that one, and drops it.
  void multiply(std::int64_t row) const {
    const auto& [data, row_stride, column_stride] = part_.left;
    const T* rows[kStripRows];
    for (int r = 0; r < kStripRows; ++r)
      rows[r] = static_cast<const T*>(data) + least(row + r, part_.rows - 1) * row_stride;
    // The processor does not foresee a jump to the next strip or block.
    const T* ahead = rows[0] + (column_stride == 1 ? 2 * kStripRows * row_stride : part_.depth * column_stride);
    const std::int64_t pace = column_stride == 1 ? kStripRows : column_stride;

    Vector<T> sums[kStripRows][kVectors] = {};
    for (std::int64_t step = 0; step < part_.depth; ++step) {
      __builtin_prefetch(ahead + step * pace, 0, 2);
#pragma GCC unroll 8
      for (int r = 0; r < kStripRows; ++r) {
        const Vector<T> factor = rows[r][step * column_stride] - Vector<T>{};
#pragma GCC unroll 4
        for (int v = 0; v < kVectors; ++v) sums[r][v] = multiply_add(factor, lines_[step][v], sums[r][v]);
      }
    }
#pragma GCC unroll 8
    for (int r = 0; r < kStripRows; ++r) {
      if (row + r >= part_.rows) break;
      T* out = static_cast<T*>(part_.out) + (row + r) * part_.out_stride;
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v) {
        Vector<T> total{};
        if (part_.accumulate) copy_lanes<T>(&total, out + v * kWidth<T>, lanes(v));
        total += sums[r][v];
        copy_lanes<T>(out + v * kWidth<T>, &total, lanes(v));
      }
    }
  }

 private:
  [[nodiscard]] std::int64_t lanes(int vector) const {
    return vector < kVectors - 1 ? kWidth<T> : part_.columns - vector * kWidth<T>;
  }

  const RealProduct part_;
  Vector<T> lines_[kPanelDepth][kVectors];
};

template <class T, int kVectors = kMostVectors>
void multiply_panel(const RealProduct& part) {
  if constexpr (kVectors > 1) {
    if (part.columns <= (kVectors - 1) * kWidth<T>) return multiply_panel<T, kVectors - 1>(part);
  }
  const Panel<T, kVectors> panel(part);
  for (std::int64_t row = 0; row < part.rows; row += kStripRows) panel.multiply(row);
}

template <class T>
RealProduct::Operand from_corner(const RealProduct::Operand& whole, std::int64_t row, std::int64_t column) {
  return {static_cast<const T*>(whole.data) + row * whole.row_stride + column * whole.column_stride, whole.row_stride,
          whole.column_stride};
}

template <class T>
void multiply_real(const RealProduct& whole) {
  constexpr int kPanelColumns = kMostVectors * kWidth<T>;
  for (std::int64_t row = 0; row < whole.rows; row += kBlockRows) {
    for (std::int64_t step = 0; step < whole.depth; step += kPanelDepth) {
      for (std::int64_t column = 0; column < whole.columns; column += kPanelColumns) {
        multiply_panel<T>({.left = from_corner<T>(whole.left, row, step),
                           .right = from_corner<T>(whole.right, step, column),
                           .out = static_cast<T*>(whole.out) + row * whole.out_stride + column,
                           .out_stride = whole.out_stride,
                           .rows = least(kBlockRows, whole.rows - row),
                           .columns = least(kPanelColumns, whole.columns - column),
                           .depth = least(kPanelDepth, whole.depth - step),
                           .accumulate = whole.accumulate || step > 0});
      }
    }
  }
}

template <class T>
constexpr ProductLoop kProductLoop = multiply_real<T>;

}  // namespace
}  // namespace fumo::cpu
#else
namespace fumo::cpu {
/// Without fused multiply-adds, BLAS does better.
template <class T>
constexpr ProductLoop kProductLoop = nullptr;
}  // namespace fumo::cpu
#endif
