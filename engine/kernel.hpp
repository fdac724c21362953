// One fused group, described without addresses or long extents so that many launches share it.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/dims.hpp"
#include "engine/op.hpp"

namespace fumo {

/// A launch's arguments: addresses, integers, and scalars in the low bytes (a complex one takes two words).
using Arguments = std::span<const std::int64_t>;

/// Older CUDA drivers reject a kernel whose arguments exceed 4 KB.
inline constexpr int kMaxArguments = 4096 / 8;

/// An integer that is either compiled in or passed at launch.
struct Arg {
  std::int64_t value = 0;  ///< The integer, or its position among the arguments.
  bool fixed = true;

  [[nodiscard]] std::int64_t get(Arguments arguments) const {
    return fixed ? value : arguments[static_cast<std::size_t>(value)];
  }
  [[nodiscard]] bool is(std::int64_t constant) const { return fixed && value == constant; }
  bool operator==(const Arg&) const = default;
};

/// A position in elements: `offset` plus each axis's coordinate times its stride.
struct Access {
  Arg offset;
  std::vector<Arg> strides;
  /// `Kernel::wide_axis` has stride 1, and every group of `Kernel::width` along it starts at a multiple of the width.
  bool aligned = false;

  bool operator==(const Access&) const = default;
};

inline constexpr std::int32_t kNoValue = -1;

/// One value in SSA form; operands name earlier instructions. The frame operations are:
///   Literal  `data` holds the bytes of a real number.
///   Param    argument `data`.
///   Index    the position that `access` gives, as an Int32 or Int64.
///   Load     from the address in argument `data`, at `access` plus the Int64 operand 1 (optional). Where the
///            Bit operand 0 (optional) is 0 nothing is read, and the value is unspecified.
///   Store    operand 2, with the same addressing. It runs once per point of the outer axes if neither
///            `access` nor its operands depend on a reduced axis. No two points write different values to one
///            place, and none reads a place that another stores to.
///   Reduce   operand 0 over the reduced axes with `Op(data)`, in the kernel's order. It may feed later
///            reductions and stores along the same axes, which makes a row kernel.
///   Nearby   operand 0 at the point that is a `Step2d`, in `data`, away in row-major order. Where there is no such
///            point, the value is unspecified. Only a tiled kernel has these.
struct Instr {
  Op op = Op::Literal;
  DType type = DType::Bit;  ///< Of the result; for Store, of the value stored.
  std::array<std::int32_t, 3> in{kNoValue, kNoValue, kNoValue};
  std::int32_t access = kNoValue;
  std::int64_t data = 0;
  /// Added to a Load's or Store's position. A complex access counts real parts (though operand 1 counts whole
  /// elements), and lowering reaches the imaginary part with 1 here.
  std::int32_t displacement = 0;

  bool operator==(const Instr&) const = default;
};

/// The order of a reduction, which decides a float result's bits. Number the reduced points in row-major
/// order from the start of their chunk. Point `r` goes to lane `r / run % lanes`. Each lane starts from
/// `identity_of` and takes its points in turn, as `lane = combine(lane, point)`. Then neighbours are combined,
/// lower lane first, (0,1) (2,3) and so on, until one is left.
template <class Integer>
struct BasicOrder {
  Integer lanes{1};  ///< A power of two. On the CPU it is 1 or `kHostLanes`, and `run` is 1.
  int run = 1;
  /// If not 0, each `chunk` points give a result of their own. It is a multiple of `lanes * run`.
  Integer chunk{0};
  /// Neighbouring outputs, rather than neighbouring points, are close in memory. It does not affect the bits.
  bool across = false;
};
using Order = BasicOrder<std::int64_t>;

inline constexpr int kHostLanes = 16;
/// No CPU reduction takes more points than this for one result, so that a row fits on the stack.
inline constexpr int kHostMaxRow = 8192;
/// The neighbouring points that a CUDA thread takes at once, if it takes several.
inline constexpr int kDeviceWidth = 4;
inline constexpr int kMostBlockThreads = 1024;
/// A CUDA thread keeps up to this many points of a row in registers.
inline constexpr int kDeviceMaxHeld = 32;

/// Rows, then columns. A kernel of one axis has one row.
using Step2d = std::array<int, 2>;

/// The points that a block takes through a kernel with Nearby instructions. It stores all but the margin.
struct Tile {
  Step2d threads{};
  int rows = 0;  ///< For each thread, of `kDeviceWidth` points each.
  Step2d margin{};

  [[nodiscard]] Step2d size() const { return {threads[0] * rows, threads[1] * kDeviceWidth}; }
  [[nodiscard]] Step2d core() const { return {size()[0] - 2 * margin[0], size()[1] - 2 * margin[1]}; }
};

struct Kernel {
  /// The outer axes (at least one), then the reduced ones. No extent is 0.
  std::vector<Arg> extents;
  int outer_rank = 1;
  /// With a chunk, outer axis 0 counts chunks. Then only a Store of a Reduce depends on that axis or on a
  /// Reduce, and the reduced coordinates cover just the chunk.
  BasicOrder<Arg> order;
  std::vector<Access> accesses;
  std::vector<Instr> code;
  int argument_count = 0;

  // CUDA only.
  int width = 1;        ///< Neighbouring points that a thread takes at once.
  int held = 0;         ///< If not 0, a lane has at most this many runs.
  int threads = 0;      ///< In a block.
  bool even = false;    ///< The extent of `wide_axis` is a multiple of `width`.
  bool narrow = false;  ///< Every position and count fits in 31 bits.
  /// A map's thread takes points that lie far apart, so that a warp's lie side by side.
  bool spread = false;
  /// A map's thread takes points that lie a block apart in row-major order, whichever rows they are in.
  bool flat = false;
  /// A map's warp takes several coordinates of this axis, along which some operand lies in memory.
  int band_axis = kNoValue;
  /// If not 0, this many threads share a reduction of one lane. Each holds a run, and passes the total on.
  int relay = 0;
  Tile tile;
  /// Kernels of one block each, which the block that finishes last runs in turn. Their arguments follow this one's.
  std::vector<Kernel> tails;

  [[nodiscard]] bool tiled() const { return tile.rows != 0; }
  [[nodiscard]] int wide_axis() const { return reduces() && order.across ? outer_rank - 1 : rank() - 1; }
  [[nodiscard]] int rank() const { return static_cast<int>(extents.size()); }
  [[nodiscard]] bool reduces() const { return rank() > outer_rank; }
  [[nodiscard]] bool chunked() const { return !order.chunk.is(0); }
  [[nodiscard]] AxisSet reduced_axes() const { return all_axes(rank()) & ~all_axes(outer_rank); }
  [[nodiscard]] std::int64_t outer_points(Arguments arguments) const;
  /// Over all chunks.
  [[nodiscard]] std::int64_t reduced_points(Arguments arguments) const;
  /// Points times instructions, weighted by `Cost`.
  [[nodiscard]] double work(Arguments arguments) const;
  /// "map", "stencil", "reduce", "row" or "scatter".
  [[nodiscard]] std::string_view shape_name() const;
  /// Bytes that are equal just when the kernels are.
  [[nodiscard]] std::string key() const;
};

}  // namespace fumo
