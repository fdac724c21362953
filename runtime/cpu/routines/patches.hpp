// Windows of images as the columns of a matrix, which turns a convolution into a matrix product.
#pragma once

#include <algorithm>
#include <vector>

#include "engine/neural/windows.hpp"

namespace fumo::cpu {

/// Items `begin...begin + count`.
struct Stretch {
  std::int64_t begin, count;
};

/// The matrix has a row for each tap of each channel, and a column for each window of each image. This copies part of
/// it, for some channels and columns, to and from a row-major tile.
class Patches {
 public:
  /// Both shapes and the windows have three spatial axes.
  Patches(const Dims& image_shape, const Dims& feature_shape, const neural::Windows& windows);

  void choose_columns(Stretch columns);

  template <class T>
  void gather(const T* images, Stretch channels, T* tile) const {
    if (has_padding_) std::fill_n(tile, channels.count * taps_ * columns_, T{});
    visit(images, channels, tile, [](const T& element, T& entry) { entry = element; });
  }
  /// For windows that do not overlap.
  template <class T>
  void put(T* images, Stretch channels, const T* tile) const {
    visit(images, channels, tile, [](T& element, const T& entry) { element = entry; });
  }
  template <class T>
  void add(T* images, Stretch channels, const T* tile) const {
    visit(images, channels, tile, [](T& element, const T& entry) { element += entry; });
  }

 private:
  /// Neighbouring entries of one row of the tile, none of them padding. Positions are those for the first channel.
  struct Run {
    std::int64_t entry, element, count;
  };

  void add_runs(std::int64_t tap, Stretch columns);

  template <class Element, class Entry, class Step>
  void visit(Element* images, Stretch channels, Entry* tile, Step step) const {
    const std::int64_t stride = windows_.stride.back();
    for (std::int64_t channel = 0; channel < channels.count; ++channel) {
      for (const Run run : runs_) {
        Element* __restrict elements = images + (channels.begin + channel) * image_strides_[1] + run.element;
        Entry* __restrict entries = tile + channel * taps_ * columns_ + run.entry;
        if (stride == 1) {
          for (std::int64_t i = 0; i < run.count; ++i) step(elements[i], entries[i]);
        } else {
          for (std::int64_t i = 0; i < run.count; ++i) step(elements[i * stride], entries[i]);
        }
      }
    }
  }

  Dims extents_, counts_, image_strides_;
  neural::Windows windows_;
  std::int64_t taps_;
  std::int64_t columns_ = 0;
  bool has_padding_;
  std::vector<Run> runs_;
};

}  // namespace fumo::cpu
