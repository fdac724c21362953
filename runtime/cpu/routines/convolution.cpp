// Convolutions as matrix products on tiles of patches, which each thread gathers for itself and keeps in its cache.
// Tiles and tasks follow from the shapes alone, so the thread count does not change the bits.
#include "runtime/cpu/routines/convolution.hpp"

#include <memory>

#include "engine/error.hpp"
#include "engine/half.hpp"
#include "engine/memory.hpp"
#include "engine/neural/convolution_call.hpp"
#include "runtime/cpu/blas.hpp"
#include "runtime/cpu/routines/patches.hpp"
#include "runtime/cpu/routines/routines.hpp"
#include "runtime/cpu/thread_pool.hpp"

namespace fumo::cpu {
namespace {

// A tile of patches with its features takes about half of a core's cache.
constexpr std::int64_t kPatchTileBytes = 384 << 10;
// BLAS packs the filters anew for each tile, which this many columns pay for, unless the tile would then be huge.
constexpr std::int64_t kUsefulColumns = 240;
constexpr std::int64_t kMaxPatchTileBytes = 32 << 20;
// Whole vectors for BLAS, and no power of two, at which rows would compete for the same cache sets.
constexpr std::int64_t kColumnMultiple = 48;
// Enough to keep a large machine's cores evenly busy.
constexpr std::int64_t kConvolutionTasks = 32;
// The gradients split the channels into blocks of about this many rows, each of which gathers the features again.
constexpr std::int64_t kBlockRows = 576;

/// `total` items in pieces of `size`, of which the last may be short.
struct Pieces {
  std::int64_t total, size;

  static Pieces at_most(std::int64_t count, std::int64_t total) { return {total, divide_up(total, count)}; }
  [[nodiscard]] std::int64_t count() const { return divide_up(total, size); }
  Stretch operator[](std::int64_t index) const { return {index * size, std::min(size, total - index * size)}; }
};

template <class T>
class TiledConvolution {
 public:
  explicit TiledConvolution(const neural::ConvolutionCall& call)
      : call_(call),
        images_(static_cast<T*>(call.images.data)),
        filters_(static_cast<T*>(call.filters.data)),
        features_(static_cast<T*>(call.features.data)),
        batch_(call.images.shape[0]),
        inputs_(call.images.shape[1]),
        outputs_(call.features.shape[1]),
        taps_(element_count(call.windows.size)),
        depth_(inputs_ * taps_),
        points_(element_count(neural::spatial_extents(call.features.shape))) {}

  void run() const {
    if (call_.routine == Routine::Convolve) return to_features();
    if (call_.routine == Routine::ConvolveToImages) return to_images();
    to_filters();
  }

 private:
  /// What one thread works with.
  struct Tile {
    Tile(const neural::ConvolutionCall& call, std::int64_t rows, std::int64_t columns)
        : of_images(call.images.shape, call.features.shape, call.windows),
          of_features(call.features.shape, call.features.shape, {{1, 1, 1}, {1, 1, 1}, {0, 0, 0}}),
          patches(std::make_unique_for_overwrite<T[]>(rows * columns)),
          features(std::make_unique_for_overwrite<T[]>(call.features.shape[1] * columns)) {}

    void choose_columns(Stretch columns) {
      of_images.choose_columns(columns);
      of_features.choose_columns(columns);
    }

    Patches of_images, of_features;
    std::unique_ptr<T[]> patches, features;
  };

  [[nodiscard]] std::int64_t tile_columns(std::int64_t rows) const {
    const std::int64_t bytes = (rows + outputs_) * std::int64_t{sizeof(T)};
    const std::int64_t cached = std::min(kPatchTileBytes / bytes, batch_ * points_ / kConvolutionTasks);
    const std::int64_t wanted = std::max(cached / kColumnMultiple * kColumnMultiple, kUsefulColumns);
    return std::min({wanted, divide_up(kMaxPatchTileBytes, bytes), batch_ * points_});
  }

  [[nodiscard]] Pieces channel_blocks() const {
    return Pieces::at_most(std::max<std::int64_t>(depth_ / kBlockRows, 1), inputs_);
  }

  [[nodiscard]] Tensor matrix(T* data, std::int64_t rows, std::int64_t columns) const {
    return {data, call_.images.dtype, {1, rows, columns}, {0, columns, 1}};
  }
  [[nodiscard]] Tensor transposed(T* data, std::int64_t rows, std::int64_t columns, std::int64_t leading) const {
    return {data, call_.images.dtype, {1, rows, columns}, {0, 1, leading}};
  }

  template <class Task>
  void run_tasks(std::int64_t count, std::int64_t rows, std::int64_t columns, const Task& task) const {
    const double work = static_cast<double>(batch_ * outputs_ * points_) * static_cast<double>(depth_);
    spread_products(count, work / static_cast<double>(count), [&](std::int64_t begin, std::int64_t end) {
      Tile tile(call_, rows, columns);
      for (std::int64_t index = begin; index < end; ++index) task(tile, index);
    });
  }

  void to_features() const {
    const Pieces tiles{batch_ * points_, tile_columns(depth_)};
    run_tasks(tiles.count(), depth_, tiles.size, [&](Tile& tile, std::int64_t index) {
      const Stretch columns = tiles[index];
      tile.choose_columns(columns);
      tile.of_images.gather(images_, {0, inputs_}, tile.patches.get());
      multiply_here(matrix(filters_, outputs_, depth_), matrix(tile.patches.get(), depth_, columns.count),
                    matrix(tile.features.get(), outputs_, columns.count), false);
      tile.of_features.put(features_, {0, outputs_}, tile.features.get());
    });
  }

  /// Windows overlap, so a task has whole planes to itself.
  void to_images() const {
    const Pieces blocks = channel_blocks();
    const std::int64_t width = tile_columns(blocks.size * taps_);
    const Pieces groups{batch_, std::max<std::int64_t>(width / points_, 1)};
    const std::int64_t plane = element_count(neural::spatial_extents(call_.images.shape));
    run_tasks(groups.count() * blocks.count(), blocks.size * taps_, width, [&](Tile& tile, std::int64_t index) {
      const Stretch group = groups[index / blocks.count()];
      const Stretch block = blocks[index % blocks.count()];
      for (std::int64_t image = group.begin; image < group.begin + group.count; ++image) {
        std::fill_n(images_ + (image * inputs_ + block.begin) * plane, block.count * plane, T{});
      }
      const std::int64_t rows = block.count * taps_;
      const Pieces tiles = Pieces::at_most(divide_up(group.count * points_, width), group.count * points_);
      for (std::int64_t i = 0; i < tiles.count(); ++i) {
        const Stretch columns{group.begin * points_ + tiles[i].begin, tiles[i].count};
        tile.choose_columns(columns);
        tile.of_features.gather(features_, {0, outputs_}, tile.features.get());
        multiply_here(transposed(filters_ + block.begin * taps_, rows, outputs_, depth_),
                      matrix(tile.features.get(), outputs_, columns.count),
                      matrix(tile.patches.get(), rows, columns.count), false);
        tile.of_images.add(images_, block, tile.patches.get());
      }
    });
  }

  /// Every window adds to every filter, so tasks make partial sums, which are added in order.
  void to_filters() const {
    const Pieces blocks = channel_blocks();
    const Pieces tiles{batch_ * points_, tile_columns(blocks.size * taps_)};
    const Pieces parts = Pieces::at_most(divide_up(kConvolutionTasks, blocks.count()), tiles.count());
    const Buffer sums(Place::Host, parts.count() * outputs_ * depth_ * sizeof(T));
    const auto sum_for = [&](std::int64_t part, Stretch block) {
      return reinterpret_cast<T*>(sums.data()) + (part * depth_ + block.begin * taps_) * outputs_;
    };
    run_tasks(parts.count() * blocks.count(), blocks.size * taps_, tiles.size, [&](Tile& tile, std::int64_t index) {
      const std::int64_t part = index / blocks.count();
      const Stretch block = blocks[index % blocks.count()];
      const std::int64_t rows = block.count * taps_;
      for (std::int64_t i = 0; i < parts[part].count; ++i) {
        const Stretch columns = tiles[parts[part].begin + i];
        tile.choose_columns(columns);
        tile.of_features.gather(features_, {0, outputs_}, tile.features.get());
        tile.of_images.gather(images_, block, tile.patches.get());
        multiply_here(matrix(tile.features.get(), outputs_, columns.count),
                      transposed(tile.patches.get(), columns.count, rows, columns.count),
                      matrix(sum_for(part, block), outputs_, rows), i > 0);
      }
    });
    parallel_for(outputs_, kRoutineGrain / (depth_ * parts.count()), [&](std::int64_t begin, std::int64_t end) {
      std::fill(filters_ + begin * depth_, filters_ + end * depth_, T{});
      for (std::int64_t index = 0; index < parts.count() * blocks.count(); ++index) {
        const Stretch block = blocks[index % blocks.count()];
        const std::int64_t rows = block.count * taps_;
        for (std::int64_t output = begin; output < end; ++output) {
          const T* sum = sum_for(index / blocks.count(), block) + output * rows;
          T* filter = filters_ + output * depth_ + block.begin * taps_;
          for (std::int64_t i = 0; i < rows; ++i) filter[i] += sum[i];
        }
      }
    });
  }

  const neural::ConvolutionCall& call_;
  T *images_, *filters_, *features_;
  std::int64_t batch_, inputs_, outputs_, taps_, depth_, points_;
};

/// Holds the elements of `tensor`, which has halves, as floats.
struct Widened {
  explicit Widened(const Tensor& halves)
      : count(element_count(halves.shape)),
        buffer(Place::Host, count * sizeof(float)),
        tensor{buffer.data(), DType::SFloat, halves.shape, halves.strides} {}

  void load(const Tensor& halves) const {
    convert(static_cast<const std::uint16_t*>(halves.data), static_cast<float*>(tensor.data),
            [dtype = halves.dtype](std::uint16_t half) { return widen_half(dtype, half); });
  }
  void store(const Tensor& halves) const {
    convert(static_cast<const float*>(tensor.data), static_cast<std::uint16_t*>(halves.data),
            [dtype = halves.dtype](float value) { return narrow_to_half(dtype, value); });
  }
  template <class From, class To, class Conversion>
  void convert(const From* from, To* to, Conversion conversion) const {
    parallel_for(count, kRoutineGrain, [&](std::int64_t begin, std::int64_t end) {
      std::transform(from + begin, from + end, to + begin, conversion);
    });
  }

  std::int64_t count;
  Buffer buffer;
  Tensor tensor;
};

void convolve_halves(const Call& call) {
  const Widened first(call.inputs[0]);
  const Widened second(call.inputs[1]);
  const Widened output(call.output);
  first.load(call.inputs[0]);
  second.load(call.inputs[1]);
  convolve({call.routine, call.option, std::array{first.tensor, second.tensor}, output.tensor});
  output.store(call.output);
}

}  // namespace

void convolve(const Call& call) {
  if (is_half(call.output.dtype)) return convolve_halves(call);
  neural::ConvolutionCall convolution(call);
  convolution.raise_rank_to(neural::kMaxSpatialAxes);
  if (call.output.dtype == DType::SFloat) return TiledConvolution<float>(convolution).run();
  check(call.output.dtype == DType::DFloat, "a convolution is of floats");
  TiledConvolution<double>(convolution).run();
}

}  // namespace fumo::cpu
