// Subscripts as plain data. Reading them may run Ruby code, so it comes before any look at the array.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "ruby_ext/ext/handle.hpp"

namespace fumo::ruby {

/// Positions along one axis, not yet checked.
struct IndexList {
  Dims shape;
  std::vector<std::int64_t> known;  ///< They are here if they came from Ruby or are few and on the host.
  Array pending;                    ///< Otherwise they are an integer array, or a Bit array that marks them.

  [[nodiscard]] bool is_mask() const { return pending.storage && pending.dtype == DType::Bit; }
};

struct Subscript {
  enum class Form : std::uint8_t {
    Position,
    LazyPosition,  ///< A Scalar or zero-dimensional array that has not been computed.
    Range,
    List,
    All,
    Reversed,
    Marked,  ///< All, and the default axis of a reduction.
    New,
    Rest,
  };

  Form form;
  bool has_first, has_last, excludes_last;
  std::int64_t first;  ///< Also a Position's value, and the number of a List or LazyPosition.
  std::int64_t last, step;
};

class Subscripts {
 public:
  /// Where `sole_list_nests`, an only subscript may be whatever `NArray[]` takes.
  Subscripts(Args args, const Namespace& space, bool sole_list_nests);

  [[nodiscard]] std::span<const Subscript> items() const { return {items_.data(), count_}; }
  [[nodiscard]] const IndexList& list(const Subscript& item) const {
    return lists_[static_cast<std::size_t>(item.first)];
  }
  [[nodiscard]] int count(Subscript::Form form) const { return counts_[static_cast<std::size_t>(form)]; }
  /// Whether each is a Position or a LazyPosition.
  [[nodiscard]] bool are_positions() const {
    return count(Subscript::Form::Position) + count(Subscript::Form::LazyPosition) == std::ssize(items());
  }

 private:
  Subscript read(VALUE value, bool nests);
  Subscript read_unusual(VALUE value, bool nests);
  Subscript read_list(VALUE list, bool nests);
  Subscript read_array(Array array);
  Subscript read_position(const Array& value);
  Subscript keep(Subscript::Form form, IndexList&& list);

  const Namespace& space_;
  std::array<Subscript, 2 * kMaxRank + 1> items_;
  std::size_t count_;
  std::array<std::uint8_t, static_cast<std::size_t>(Subscript::Form::Rest) + 1> counts_{};
  std::vector<IndexList> lists_;
};

}  // namespace fumo::ruby
