// Scans a line in blocks. Each block is scanned from its own start, and then moved by the total of those before,
// which is kept in double precision. That bounds the rounding error, and sums of positive terms never decrease.
#include <algorithm>
#include <array>
#include <type_traits>
#include <vector>

#include "engine/graph/layout.hpp"
#include "engine/half.hpp"
#include "engine/op.hpp"
#include "runtime/cpu/routines/routines.hpp"
#include "runtime/cpu/thread_pool.hpp"

namespace fumo::cpu {
namespace {

constexpr std::int64_t kBlock = 1024;
static_assert(kBlock >= kSerialScanLength);
/// Neighbouring lines are scanned together, up to this many, so that reads are contiguous.
constexpr std::int64_t kStrip = 512;
/// With fewer, it is faster to keep each running value in a register.
constexpr std::int64_t kLeastStrip = 6;

template <class Part>
struct Complex {
  Part real, imaginary;
  template <class Other>
  explicit operator Complex<Other>() const {
    return {static_cast<Other>(real), static_cast<Other>(imaginary)};
  }
  Complex operator+(const Complex& other) const { return {real + other.real, imaginary + other.imaginary}; }
  Complex operator*(const Complex& other) const {
    return {real * other.real - imaginary * other.imaginary, real * other.imaginary + imaginary * other.real};
  }
};

template <DType kType>
struct Half {
  Half() = default;
  explicit Half(float value) : bits(narrow_to_half(kType, value)) {}
  explicit operator float() const { return widen_half(kType, bits); }
  Half operator*(const Half& other) const { return Half(static_cast<float>(*this) * static_cast<float>(other)); }

  std::uint16_t bits;
};

template <class T, class Wide>
struct Sum {
  using Value = T;
  using Carry = Wide;
  static constexpr bool kBlocked = true;
  template <class U>
  static U combine(U a, U b) {
    return static_cast<U>(a + b);
  }
};

/// A product rounds no worse in one run, and a block by itself could overflow where the whole does not.
template <class T>
struct Product {
  using Value = T;
  using Carry = T;
  static constexpr bool kBlocked = std::is_integral_v<T>;
  static T combine(T a, T b) {
    // Short integers would otherwise be promoted to a signed type, and overflow.
    if constexpr (std::is_integral_v<T>)
      return static_cast<T>(1U * a * b);
    else
      return a * b;
  }
};

/// Part of `width` neighbouring lines, whose elements are `step` apart.
struct Tile {
  std::int64_t start, length, width, step;
};

template <class Rule, class Element = Rule::Value>
class Scanner {
  using T = typename Rule::Value;
  using Carry = typename Rule::Carry;

 public:
  explicit Scanner(const Call& call)
      : input_(static_cast<const Element*>(call.inputs[0].data)),
        output_(static_cast<Element*>(call.output.data)),
        outer_(call.output.shape[0]),
        length_(call.output.shape[1]),
        inner_(call.output.shape[2]),
        block_(Rule::kBlocked ? kBlock : length_),
        blocks_(divide_up(length_, block_)),
        strips_(divide_up(inner_, kStrip)) {}

  void run() const {
    const std::int64_t strips = outer_ * strips_;
    const std::int64_t strip_size = length_ * std::min(inner_, kStrip);
    // Splitting a strip reads it twice, which takes several idle threads to pay for.
    if (blocks_ > 1 && strip_size >= 4 * kRoutineGrain && 4 * strips <= thread_count()) {
      for (std::int64_t strip = 0; strip < strips; ++strip) scan_in_parallel(strip);
      return;
    }
    parallel_for(strips, divide_up(kRoutineGrain, strip_size), [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t strip = begin; strip < end; ++strip) scan_in_turn(strip);
    });
  }

 private:
  [[nodiscard]] Tile tile(std::int64_t strip, std::int64_t block) const {
    const std::int64_t outer = strips_ == 1 ? strip : strip / strips_;
    const std::int64_t first_line = (strip - outer * strips_) * kStrip;
    return {(outer * length_ + block * block_) * inner_ + first_line, std::min(block_, length_ - block * block_),
            std::min(kStrip, inner_ - first_line), inner_};
  }

  /// Calls `visit(position, line, value)` with each running value, and leaves the last ones in `totals`.
  template <class Visit>
  void walk(const Tile tile, T* __restrict totals, const Visit visit) const {
    const auto read = [input = input_](std::int64_t at) { return static_cast<T>(input[at]); };
    const std::int64_t end = tile.start + tile.length * tile.step;
    if (tile.width < kLeastStrip) {
      for (std::int64_t line = 0; line < tile.width; ++line) {
        T value = read(tile.start + line);
        visit(tile.start + line, line, value);
#pragma GCC unroll 4
        for (std::int64_t at = tile.start + tile.step + line; at < end; at += tile.step) {
          value = Rule::combine(value, read(at));
          visit(at, line, value);
        }
        totals[line] = value;
      }
      return;
    }
    for (std::int64_t line = 0; line < tile.width; ++line) totals[line] = read(tile.start + line);
    for (std::int64_t row = tile.start; row < end; row += tile.step) {
      if (row != tile.start) {
        for (std::int64_t line = 0; line < tile.width; ++line)
          totals[line] = Rule::combine(totals[line], read(row + line));
      }
      for (std::int64_t line = 0; line < tile.width; ++line) visit(row + line, line, totals[line]);
    }
  }

  /// `carries` is null for a line's first block.
  void scan_tile(const Tile& tile, const Carry* __restrict carries, T* totals) const {
    Element* const output = output_;
    if (carries == nullptr)
      return walk(tile, totals, [=](std::int64_t at, std::int64_t, T value) { output[at] = Element(value); });
    walk(tile, totals, [=](std::int64_t at, std::int64_t line, T value) {
      output[at] = Element(static_cast<T>(Rule::combine(carries[line], static_cast<Carry>(value))));
    });
  }

  static void carry_on(const Carry* before, const T* totals, std::int64_t width, Carry* after) {
    for (std::int64_t line = 0; line < width; ++line) {
      const auto total = static_cast<Carry>(totals[line]);
      after[line] = before == nullptr ? total : Rule::combine(before[line], total);
    }
  }

  void scan_in_turn(std::int64_t strip) const {
    std::array<T, kStrip> totals;
    std::array<Carry, kStrip> carries;
    for (std::int64_t block = 0; block < blocks_; ++block) {
      const Tile part = tile(strip, block);
      const Carry* before = block == 0 ? nullptr : carries.data();
      scan_tile(part, before, totals.data());
      if (block + 1 < blocks_) carry_on(before, totals.data(), part.width, carries.data());
    }
  }

  void scan_in_parallel(std::int64_t strip) const {
    const std::int64_t width = tile(strip, 0).width;
    std::vector<T> totals(static_cast<std::size_t>(blocks_ * width));
    std::vector<Carry> carries(totals.size());
    const auto before = [&](std::int64_t block) { return block == 0 ? nullptr : carries.data() + (block - 1) * width; };
    const auto each_block = [&](const auto& work) {
      parallel_for(blocks_, divide_up(kRoutineGrain, block_ * width), [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t block = begin; block < end; ++block) work(block, totals.data() + block * width);
      });
    };
    each_block(
        [&](std::int64_t block, T* total) { walk(tile(strip, block), total, [](std::int64_t, std::int64_t, T) {}); });
    for (std::int64_t block = 0; block < blocks_; ++block) {
      carry_on(before(block), totals.data() + block * width, width, before(block + 1));
    }
    each_block([&](std::int64_t block, T* total) { scan_tile(tile(strip, block), before(block), total); });
  }

  const Element* input_;
  Element* output_;
  std::int64_t outer_, length_, inner_, block_, blocks_, strips_;
};

template <class T, class Wide, class Element = T>
void scan_as(const Call& call) {
  if (static_cast<Op>(call.option) == Op::Add) return Scanner<Sum<T, Wide>, Element>(call).run();
  Scanner<Product<Element>>(call).run();
}

}  // namespace

void scan_lines(const Call& call) {
  // Only a GPU's run or its rehearsal passes strides. The packed elements are then scanned in place.
  if (const Tensor& input = call.inputs[0]; !is_row_major(input.shape, input.strides)) {
    copy_strided(input.dtype, input.shape, static_cast<char*>(call.output.data), row_major_strides(input.shape),
                 static_cast<const char*>(input.data), input.strides);
    return scan_lines({call.routine, call.option, {&call.output, 1}, call.output});
  }
  if (call.output.dtype == DType::HFloat) return scan_as<float, double, Half<DType::HFloat>>(call);
  if (call.output.dtype == DType::BFloat) return scan_as<float, double, Half<DType::BFloat>>(call);
  with_real_type(call.output.dtype, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      // Unsigned integers wrap, to the same bits.
      scan_as<std::make_unsigned_t<T>, std::make_unsigned_t<T>>(call);
    } else if (is_complex(call.output.dtype)) {
      scan_as<Complex<T>, Complex<double>>(call);
    } else {
      scan_as<T, double>(call);
    }
  });
}

}  // namespace fumo::cpu
