#include "ruby_ext/ext/selection.hpp"

#include <format>
#include <functional>

#include "engine/methods/where.hpp"
#include "engine/operations.hpp"
#include "engine/operations/indexing.hpp"

namespace fumo::ruby {
namespace {

using Form = Subscript::Form;

Number int64(std::int64_t value) { return Number::from_int(DType::Int64, value); }

/// An axis of the subscripted array.
struct Axis {
  int number;
  std::int64_t extent, stride;
};

Axis axis_of(const Array& array, int axis) { return {axis, array.shape[axis], array.strides[axis]}; }

[[noreturn]] void fail_position(std::int64_t position, const Axis& axis, ErrorKind kind) {
  fail(kind, kind == ErrorKind::Index
                 ? std::format("index={} out of shape[{}]={}", position, axis.number, axis.extent)
                 : std::format("array index ({}) is out of array size ({})", position, axis.extent));
}

[[noreturn]] void fail_count(std::size_t count, int rank) {
  fail(ErrorKind::Index, std::format("# of index(={}) should be equal to ndim(={}) or 1", count, rank));
}

[[noreturn]] void fail_empty() { fail(ErrorKind::Shape, "cannot get element of empty array"); }

/// Counts a negative position from the end.
std::int64_t checked(std::int64_t position, const Axis& axis, ErrorKind kind = ErrorKind::Index) {
  if (position < -axis.extent || position >= axis.extent) [[unlikely]]
    fail_position(position, axis, kind);
  return position < 0 ? position + axis.extent : position;
}

/// The same for an integer array, giving Int64.
Array checked(const Array& positions, const Axis& axis, ErrorKind kind) {
  if (!all_within(positions, {-axis.extent, axis.extent - 1})) {
    const auto extreme = [&](Op combine) {
      return read_element(reduce(combine, positions, all_axes(positions.rank())));
    };
    const std::int64_t least = extreme(Op::Min).to_int();
    fail_position(least < -axis.extent ? least : extreme(Op::Max).to_int(), axis, kind);
  }
  Array wide = cast(positions, DType::Int64);
  if (known_bounds(positions).low >= 0) return wide;
  return map(Op::Select, map(Op::Lt, wide, int64(0)), map(Op::Add, wide, int64(axis.extent)), wide);
}

struct Run {
  std::int64_t first, count, step;
};

[[noreturn]] void fail_range(const Subscript& range, std::int64_t extent) {
  fail(ErrorKind::Range,
       std::format("{}{}{} is out of range for size={}", range.has_first ? std::to_string(range.first) : "",
                   range.excludes_last ? "..." : "..", range.has_last ? std::to_string(range.last) : "", extent));
}

/// Numo's rules, by which both ends must lie on the axis and an open or excluded end ignores the step's sign.
[[gnu::always_inline]] inline Run checked(const Subscript& range, std::int64_t extent) {
  const auto from_end = [extent](std::int64_t position) { return position < 0 ? position + extent : position; };
  const std::int64_t first = range.has_first ? from_end(range.first) : (range.step > 0 ? 0 : extent - 1);
  const std::int64_t last = range.has_last ? from_end(range.last) - (range.excludes_last ? 1 : 0) : extent - 1;
  if (first == 0 && range.has_last && range.last == 0 && range.excludes_last) return {0, 0, 1};
  if (first < 0 || first >= extent || last < 0 || last >= extent) fail_range(range, extent);
  if (range.step == 1) return {first, std::max<std::int64_t>(last - first + 1, 0), 1};
  // A step that leaves the axis at once must not overflow a stride.
  const std::int64_t step = std::clamp(range.step, -extent, extent);
  return {first, std::max<std::int64_t>((last - first) / step + 1, 0), step};
}

/// What a list adds to the address of each of its places.
struct Offsets {
  Array values;
  bool distinct;
};

Array scaled(const Array& positions, std::int64_t stride, std::int64_t origin) {
  const Array offsets = stride == 1 ? positions : map(Op::Mul, positions, int64(stride));
  return origin == 0 ? offsets : map(Op::Add, offsets, int64(origin));
}

Offsets offsets_of(const IndexList& list, const Axis& axis, std::int64_t origin, ErrorKind kind = ErrorKind::Index) {
  if (list.is_mask()) {
    if (list.shape[0] != axis.extent) fail(ErrorKind::Index, "Bit-NArray size mismatch");
    return {scaled(positions_of(list.pending, true), axis.stride, origin), true};
  }
  if (list.pending.storage) {
    return {scaled(checked(list.pending, axis, kind), axis.stride, origin), element_count(list.shape) == 1};
  }
  std::vector<std::int64_t> offsets = list.known;
  for (auto& offset : offsets) offset = origin + checked(offset, axis) * axis.stride;
  const bool ordered = std::ranges::adjacent_find(offsets, std::greater_equal{}) == offsets.end() ||
                       std::ranges::adjacent_find(offsets, std::less_equal{}) == offsets.end();
  return {from_host(DType::Int64, list.shape, offsets.data()), ordered};
}

/// A write through positions that may repeat has to go in order, which is slow. So a list is searched for repeats if
/// that needs no wait, and costs little beside the `points` that it selects.
bool is_plainly_distinct(const Array& list, std::int64_t points) {
  constexpr std::int64_t kLeastPointsEach = 64;
  constexpr std::int64_t kLeastPoints = 1 << 14;
  if (points < kLeastPoints || points / kLeastPointsEach < list.size() || !is_on_host(list)) return false;
  std::vector<std::int64_t> sorted(list.size());
  read_all(list, sorted.data());
  std::ranges::sort(sorted);
  return std::ranges::adjacent_find(sorted) == sorted.end();
}

void check_vector(const IndexList& list) {
  if (list.shape.size() != 1) fail(ErrorKind::Index, "should be 1-d NArray");
}

/// Takes the source's axes in turn. Lists and lazy positions leave a stride of 0 and a term of the address.
class Selector {
 public:
  Selector(const Array& source, const Subscripts& subscripts, bool keeps_axes)
      : source_(source), subscripts_(subscripts), keeps_axes_(keeps_axes) {}

  Selection run(int rest_axes) {
    Selection result{.view{source_.storage, source_.index, {}, {}, source_.offset, source_.dtype}};
    Array& view = result.view;
    for (const Subscript& item : subscripts_.items()) {
      if (item.form == Form::Marked) result.marked_axes |= axis_bit(view.rank());
      if (item.form == Form::New) {
        add_axis(view, 1, next_ < source_.rank() ? source_.strides[next_] : 1);
      } else if (item.form == Form::Rest) {
        for (int i = 0; i < rest_axes; ++i) take_all(view);
      } else {
        take(view, item);
      }
    }
    if (!terms_.empty()) gather(result);
    return result;
  }

 private:
  struct Term {
    Array offsets;
    int axis;  ///< Of the view, or -1 for a single offset.
    bool distinct = true;
  };

  static void add_axis(Array& view, std::int64_t extent, std::int64_t stride) {
    view.shape.push_back(extent);
    view.strides.push_back(stride);
  }

  void take_all(Array& view) {
    add_axis(view, source_.shape[next_], source_.strides[next_]);
    ++next_;
  }

  /// A position that is out of range is an index error only when it helps to name one element.
  [[nodiscard]] ErrorKind position_error() const {
    return !keeps_axes_ && subscripts_.are_positions() ? ErrorKind::Index : ErrorKind::Range;
  }

  [[gnu::always_inline]] void take(Array& view, const Subscript& item) {
    if (item.form == Form::All || item.form == Form::Marked) return take_all(view);
    const Axis axis = axis_of(source_, next_++);
    if (item.form == Form::Range || item.form == Form::Reversed) {
      const Run run = item.form == Form::Range ? checked(item, axis.extent) : Run{axis.extent - 1, axis.extent, -1};
      view.offset += run.first * axis.stride;
      return add_axis(view, run.count, run.step * axis.stride);
    }
    if (item.form == Form::List) return take_list(view, subscripts_.list(item), axis);
    if (item.form == Form::Position) {
      view.offset += checked(item.first, axis, position_error()) * axis.stride;
    } else {
      take_lazy_position(subscripts_.list(item), axis);
    }
    if (keeps_axes_) add_axis(view, 1, 0);
  }

  [[nodiscard]] Offsets offsets_along(const IndexList& list, const Axis& axis, std::int64_t origin,
                                      ErrorKind kind = ErrorKind::Index) const {
    if (!is_separable(source_)) return offsets_of(list, axis, origin, kind);
    const Offsets places = offsets_of(list, {axis.number, axis.extent, 1}, 0, kind);
    return {shifts_along(source_, axis.number, places.values), places.distinct};
  }

  [[gnu::noinline]] void take_lazy_position(const IndexList& position, const Axis& axis) {
    terms_.push_back({offsets_along(position, axis, 0, position_error()).values, -1});
  }

  [[gnu::noinline]] void take_list(Array& view, const IndexList& list, const Axis& axis) {
    check_vector(list);
    Offsets offsets = offsets_along(list, axis, is_separable(source_) ? 0 : std::exchange(view.offset, 0));
    add_axis(view, offsets.values.size(), 0);
    terms_.push_back({std::move(offsets.values), view.rank() - 1, offsets.distinct});
  }

  [[gnu::noinline]] void gather(Selection& result) const {
    const Array& view = result.view;
    checked_count(view.shape);
    Array strided = view;
    for (const Term& term : terms_) {
      if (term.axis >= 0) strided.shape[term.axis] = 1;
    }
    Array addresses;
    if (is_separable(source_)) {
      // A copy can be stored, which ends a chain of selections.
      addresses = copy(positions_array(strided));
    } else if (view.offset != 0 || std::ranges::any_of(view.strides, [](std::int64_t stride) { return stride != 0; })) {
      addresses = iota(strided.shape, view.strides, view.offset, view.size());
    }
    for (const Term& term : terms_) {
      Array offsets = term.offsets;
      offsets.shape = Dims(view.rank(), 1);
      if (term.axis >= 0) offsets.shape[term.axis] = view.shape[term.axis];
      offsets.strides = row_major_strides(offsets.shape);
      addresses = addresses.storage ? map(Op::Add, addresses, offsets) : offsets;
    }
    result.lazy_offset = view.contiguous() && subscripts_.count(Form::List) == 0;
    AxisSet repeating = 0;
    for (const Term& term : terms_) {
      if (!term.distinct && !is_plainly_distinct(term.offsets, view.size())) repeating |= axis_bit(term.axis);
    }
    result.view = view_by_axes(source_, addresses, repeating);
  }

  const Array& source_;
  const Subscripts& subscripts_;
  bool keeps_axes_;
  int next_ = 0;
  std::vector<Term> terms_;
};

Array flattened(const Array& array) { return array.rank() == 1 ? array : view_as(array, {array.size()}); }

/// An only subscript indexes the flattened array, and gives the result its own shape.
Selection select_flat(const Array& array, const Subscripts& subscripts, bool keeps_axes) {
  const Array flat = flattened(array);
  const Subscript& item = subscripts.items()[0];
  if (item.form != Form::List) return Selector(flat, subscripts, keeps_axes).run(0);
  const IndexList& list = subscripts.list(item);
  if (list.is_mask() || list.shape.empty()) check_vector(list);
  const Offsets offsets = offsets_of(list, axis_of(flat, 0), flat.offset);
  return {.view = view_at(flat, offsets.values, offsets.distinct), .detached = list.shape.size() > 1};
}

Offsets point_offsets(const Subscripts& subscripts, const Subscript& item, const Axis& axis, std::int64_t origin) {
  if (item.form == Form::Range) {
    const Run run = checked(item, axis.extent);
    return {iota({run.count}, {run.step * axis.stride}, origin + run.first * axis.stride), true};
  }
  if (item.form != Form::List) fail(ErrorKind::Index, "not allowed type");
  const IndexList& list = subscripts.list(item);
  check_vector(list);
  // Here a Bit array is a list of zeros and ones.
  if (list.is_mask()) return offsets_of({list.shape, {}, cast(list.pending, DType::UInt8)}, axis, origin);
  return offsets_of(list, axis, origin);
}

}  // namespace

Selection select(const Array& array, const Subscripts& subscripts, bool keeps_axes) {
  if (array.size() == 0) fail_empty();
  const int count = static_cast<int>(subscripts.items().size());
  const int rests = subscripts.count(Form::Rest);
  const int named = count - rests - subscripts.count(Form::New);
  if (rests > 1) fail(ErrorKind::Index, "multiple rest-dimension is not allowed");
  if (rests == 1 && named > array.rank()) {
    fail(ErrorKind::Index, std::format("# of index(={}) > ndim(={}) with :rest", count, array.rank()));
  }
  if (count == 1 && named == 1) {
    if (array.rank() != 1 || subscripts.count(Form::List) == 1) return select_flat(array, subscripts, keeps_axes);
  } else if (rests == 0 && named != array.rank()) {
    fail_count(subscripts.items().size(), array.rank());
  }
  return Selector(array, subscripts, keeps_axes).run(array.rank() - named);
}

Array select_points(const Array& array, const Subscripts& subscripts) {
  if (std::ssize(subscripts.items()) != array.rank() || array.rank() == 0) {
    fail(ErrorKind::Argument, "the number of argument must be same as dimension");
  }
  Offsets total = point_offsets(subscripts, subscripts.items().back(), axis_of(array, array.rank() - 1), array.offset);
  for (int axis = array.rank() - 2; axis >= 0; --axis) {
    const Subscript& item = subscripts.items()[static_cast<std::size_t>(axis)];
    const Offsets more = point_offsets(subscripts, item, axis_of(array, axis), 0);
    if (more.values.shape != total.values.shape) fail(ErrorKind::Shape, "index array sizes mismatch");
    total = {map(Op::Add, total.values, more.values), total.distinct || more.distinct};
  }
  return view_at(array, total.values, total.distinct);
}

void check_mask(const Array& array, const Array& mask) {
  if (array.shape == mask.shape) return;
  fail(ErrorKind::Shape, std::format("mask and masked arrays must have the same shape, not {} and {}",
                                     to_string(mask.shape), to_string(array.shape)));
}

Array select_masked(const Array& array, const Array& mask) {
  check_mask(array, mask);
  const Array flat = flattened(array);
  return view_at(flat, scaled(positions_of(mask, true), flat.strides[0], flat.offset), true);
}

std::int64_t flat_address(const Array& array, std::int64_t position) {
  std::int64_t address = array.offset;
  for (int axis = array.rank() - 1; axis > 0; --axis) {
    address += position % array.shape[axis] * array.strides[axis];
    position /= array.shape[axis];
  }
  return array.rank() > 0 ? address + position * array.strides[0] : address;
}

std::int64_t element_address(const Array& array, Args positions) {
  const std::int64_t size = array.size();
  if (size == 0) fail_empty();
  if (positions.size() == 1) return flat_address(array, checked(RB_FIX2LONG(positions[0]), Axis{0, size, 1}));
  if (std::ssize(positions) != array.rank()) fail_count(positions.size(), array.rank());
  std::int64_t address = array.offset;
  for (int axis = array.rank() - 1; axis >= 0; --axis) {
    const std::int64_t position = RB_FIX2LONG(positions[static_cast<std::size_t>(axis)]);
    address += checked(position, axis_of(array, axis)) * array.strides[axis];
  }
  return address;
}

}  // namespace fumo::ruby
