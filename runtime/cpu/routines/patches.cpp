#include "runtime/cpu/routines/patches.hpp"

#include "runtime/cpu/routines/routines.hpp"

namespace fumo::cpu {

Patches::Patches(const Dims& image_shape, const Dims& feature_shape, const neural::Windows& windows)
    : extents_(neural::spatial_extents(image_shape)),
      counts_(neural::spatial_extents(feature_shape)),
      image_strides_(row_major_strides(image_shape)),
      windows_(windows),
      taps_(element_count(windows.size)),
      has_padding_(std::ranges::max(windows.pad) > 0) {}

void Patches::choose_columns(Stretch columns) {
  columns_ = columns.count;
  runs_.clear();
  for (std::int64_t tap = 0; tap < taps_; ++tap) add_runs(tap, columns);
}

void Patches::add_runs(std::int64_t tap, Stretch columns) {
  const auto& [size, stride, pad] = windows_;
  // Where the tap lies in the first window.
  const std::int64_t front = tap / size[2] / size[1] - pad[0];
  const std::int64_t top = tap / size[2] % size[1] - pad[1];
  const std::int64_t left = tap % size[2] - pad[2];
  // The windows of a line for which it is not in the padding.
  const std::int64_t first = divide_up(std::max<std::int64_t>(-left, 0), stride[2]);
  const std::int64_t last = std::min(divide_up(std::max<std::int64_t>(extents_[2] - left, 0), stride[2]), counts_[2]);

  const std::int64_t end = columns.begin + columns.count;
  const std::int64_t line = columns.begin / counts_[2];
  std::int64_t image = line / counts_[1] / counts_[0];
  std::int64_t layer = line / counts_[1] % counts_[0];
  std::int64_t row = line % counts_[1];
  for (std::int64_t start = line * counts_[2]; start < end; start += counts_[2]) {
    const std::int64_t z = front + layer * stride[0];
    const std::int64_t y = top + row * stride[1];
    const std::int64_t from = std::max(first, columns.begin - start);
    const std::int64_t to = std::min(last, end - start);
    if (from < to && z >= 0 && z < extents_[0] && y >= 0 && y < extents_[1]) {
      const Run run{tap * columns.count + start + from - columns.begin,
                    image * image_strides_[0] + z * image_strides_[2] + y * image_strides_[3] + left + from * stride[2],
                    to - from};
      Run* const previous = runs_.empty() ? nullptr : &runs_.back();
      if (previous != nullptr && previous->entry + previous->count == run.entry &&
          previous->element + previous->count * stride[2] == run.element) {
        previous->count += run.count;
      } else {
        runs_.push_back(run);
      }
    }
    if (++row < counts_[1]) continue;
    row = 0;
    if (++layer < counts_[0]) continue;
    layer = 0;
    ++image;
  }
}

}  // namespace fumo::cpu
