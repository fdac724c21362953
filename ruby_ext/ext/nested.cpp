#include "ruby_ext/ext/nested.hpp"

#include <cfloat>
#include <cmath>
#include <cstring>
#include <format>
#include <vector>

#include "ruby_ext/ext/host_buffer.hpp"
#include "ruby_ext/ext/numbers.hpp"
#include "ruby_ext/ext/operands.hpp"
#include "ruby_ext/ext/ranges.hpp"
#include "ruby_ext/ext/scalar.hpp"

namespace fumo::ruby {
namespace {

/// The numbers that a range stands for.
struct Sequence {
  double first, step;
  std::int64_t count;
};

Sequence sequence_of(const RangeParts& range) {
  const double first = to_double(range.begin);
  const double step = to_double(range.step);
  if (range.end == Qnil) fail(ErrorKind::Argument, "cannot determine length argument");
  const double last = to_double(range.end);
  // As in Float#step, an end that is missed only by rounding counts as reached.
  const double span = std::fabs(first) + std::fabs(last) + std::fabs(last - first);
  const double slack = std::min(span / std::fabs(step) * DBL_EPSILON, 0.5);
  const double count = std::max(std::floor((last - first) / step + (range.exclude_end != 0 ? -slack : slack)) + 1, 0.0);
  if (!(count <= static_cast<double>(kMaxElements))) fail(ErrorKind::Argument, "not finite size");
  return {first, step, static_cast<std::int64_t>(count)};
}

bool is_any_array(VALUE item) { return is_array(item) || is_robject(item); }

Dims shape_of(VALUE array) {
  if (is_array(array)) return array_of(array).shape;
  const VALUE shape = send(array, "shape");
  return to_shape({&shape, 1});
}

class Surveyor {
 public:
  explicit Surveyor(const Namespace& space) : space_(space) {}

  /// Tells whether `list` holds anything.
  bool visit(VALUE list, int depth) {
    enter(list, depth);
    std::int64_t length = 0;
    for (long i = 0; i < RARRAY_LEN(list); ++i) {
      const VALUE item = RARRAY_AREF(list, i);
      if (RB_SPECIAL_CONST_P(item)) {
        note_number(item);
        ++length;
      } else {
        length = std::min(length + visit_item(item, depth), kMaxElements + 1);
      }
    }
    widen(depth, length);
    return length > 0;
  }

  void note_number(VALUE number) {
    number = plain_number(number);
    if (number == Qnil) return;
    const std::optional<DType> dtype = dtype_for(number);
    if (!dtype) found_.needs_robject = true;
    // The dtypes that numbers ask for are declared from narrow to wide.
    numbers_ = std::max(numbers_, dtype);
  }

  void note_array(VALUE array, int depth) {
    const Dims shape = shape_of(array);
    for (int axis = 0; axis < shape.size(); ++axis) widen(depth + axis, shape[axis]);
    if (is_array(array)) {
      include(array_of(array).dtype);
    } else {
      found_.needs_robject = true;
    }
  }

  Survey finish() {
    if (numbers_) include(*numbers_);
    return found_;
  }

 private:
  static std::optional<DType> dtype_for(VALUE number) {
    if (RB_FIXNUM_P(number)) return std::in_range<std::int32_t>(RB_FIX2LONG(number)) ? DType::Int32 : DType::Int64;
    if (RB_FLOAT_TYPE_P(number)) return DType::DFloat;
    if (number == Qtrue || number == Qfalse) return DType::Bit;
    if (RB_TYPE_P(number, T_BIGNUM)) return DType::Int64;
    if (RB_TYPE_P(number, T_COMPLEX)) return DType::DComplex;
    return std::nullopt;
  }

  /// How many places the item takes in its Array.
  std::int64_t visit_item(VALUE item, int depth) {
    if (RB_TYPE_P(item, T_ARRAY)) return visit(item, depth + 1) ? 1 : 0;
    if (is_any_array(item)) {
      note_array(item, depth + 1);
    } else if (const auto range = range_parts(item)) {
      const std::int64_t count = sequence_of(*range).count;
      for (const VALUE part : {range->begin, range->end, range->step}) note_number(part);
      return count;
    } else {
      note_number(item);
    }
    return 1;
  }

  void enter(VALUE list, int depth) {
    if (std::find(path_.begin(), path_.begin() + depth, list) != path_.begin() + depth) {
      fail_with(rb_eStandardError, "cannot convert from a recursive Array to NArray");
    }
    if (depth == kMaxRank) fail(ErrorKind::Dimension, std::format("an Array is nested more than {} deep", kMaxRank));
    path_[static_cast<std::size_t>(depth)] = list;
  }

  void widen(int axis, std::int64_t extent) {
    while (found_.shape.size() <= axis) found_.shape.push_back(0);
    found_.shape[axis] = std::max(found_.shape[axis], extent);
  }

  void include(DType dtype) { found_.dtype = upcast(space_, found_.dtype.value_or(dtype), dtype); }

  const Namespace& space_;
  Survey found_;
  std::optional<DType> numbers_;
  std::array<VALUE, kMaxRank> path_;
};

/// Lays the items out in host memory. Arrays that are large or pending are written by the engine afterwards.
class Filler {
 public:
  Filler(DType dtype, const Dims& shape)
      : dtype_(dtype),
        shape_(shape),
        strides_(row_major_strides(shape)),
        bytes_(checked_count(shape) * size_of(dtype)) {}

  Array fill_from(VALUE list) {
    fill(list, 0, 0);
    Array result = buffer_ ? from_host(dtype_, shape_, buffer_->data()) : filled(Number::from_int(dtype_, 0), shape_);
    for (const auto& [position, block] : blocks_) {
      Array target = result;
      target.offset += position;
      while (target.rank() > block.rank()) target = pick(std::move(target), 0, 0);
      target.shape = block.shape;
      assign(target, block);
    }
    return result;
  }

 private:
  /// Up to here, reading a host array costs less than recording a write.
  static constexpr std::int64_t kSmallBlock = 4096;

  char* place(std::int64_t position) {
    if (!buffer_) std::memset(buffer_.emplace(bytes_).data(), 0, static_cast<std::size_t>(bytes_));
    return buffer_->data() + position * size_of(dtype_);
  }

  void put(std::int64_t position, const Number& number) {
    std::memcpy(place(position), number.bytes.data(), static_cast<std::size_t>(size_of(dtype_)));
  }

  void fill(VALUE item, int axis, std::int64_t position) {
    if (item == Qnil) return;
    if (is_any_array(item) && !shape_of(item).empty()) {
      fill_block(to_array(item, dtype_), axis, position);
    } else if (axis == shape_.size() - 1) {
      fill_row(RB_TYPE_P(item, T_ARRAY) ? item : rb_ary_new_from_values(1, &item), position);
    } else if (RB_TYPE_P(item, T_ARRAY)) {
      for (long i = 0; i < RARRAY_LEN(item) && i < shape_[axis]; ++i) {
        fill(RARRAY_AREF(item, i), axis + 1, position + i * strides_[axis]);
      }
    } else {
      fill(item, axis + 1, position);
    }
  }

  void fill_row(VALUE row, std::int64_t position) {
    const std::int64_t end = position + shape_.back();
    for (long i = 0; i < RARRAY_LEN(row) && position < end; ++i) {
      const VALUE item = RARRAY_AREF(row, i);
      if (const auto range = range_parts(item)) {
        const Sequence numbers = sequence_of(*range);
        for (std::int64_t k = 0; k < numbers.count && position < end; ++k) {
          put(position++, Number::from_double(dtype_, numbers.first + numbers.step * static_cast<double>(k)));
        }
      } else if (RB_TYPE_P(item, T_ARRAY)) {
        ++position;
      } else if (is_array(item) && array_of(item).rank() == 0) {
        put(position++, read_element(to_array(item, dtype_)));
      } else {
        put(position++, to_number(item, dtype_));
      }
    }
  }

  void fill_block(Array block, int axis, std::int64_t position) {
    if (block.rank() != shape_.size() - axis) {
      fail(ErrorKind::Shape,
           std::format("mismatched dimension of sub-narray: nd_src={}, nd_dst={}", block.rank(), shape_.size() - axis));
    }
    bool whole_rows = true;
    for (int i = 0; i < block.rank(); ++i) {
      block.shape[i] = std::min(block.shape[i], shape_[axis + i]);
      whole_rows = whole_rows && (i == 0 || block.shape[i] == shape_[axis + i]);
    }
    if (block.size() == 0) return;
    if (whole_rows && block.size() <= kSmallBlock && is_on_host(block)) {
      read_all(block, place(position));
    } else {
      blocks_.emplace_back(position, std::move(block));
    }
  }

  DType dtype_;
  Dims shape_;
  Dims strides_;
  std::int64_t bytes_;
  std::optional<HostBuffer> buffer_;
  std::vector<std::pair<std::int64_t, Array>> blocks_;
};

VALUE take_row(DType dtype, std::int64_t length, const char*& next) {
  const VALUE row = rb_ary_new_capa(length);
  const ElementReader read = element_reader(dtype);
  std::array<VALUE, 128> batch;
  for (std::int64_t left = length; left > 0;) {
    const auto count = std::min<std::int64_t>(left, batch.size());
    for (VALUE& value : std::span(batch.data(), static_cast<std::size_t>(count))) {
      value = read(next);
      next += size_of(dtype);
    }
    rb_ary_cat(row, batch.data(), count);
    left -= count;
  }
  return row;
}

VALUE take_nested(DType dtype, const Dims& shape, int axis, const char*& next) {
  if (axis == shape.size() - 1) return take_row(dtype, shape[axis], next);
  const VALUE rows = rb_ary_new_capa(shape[axis]);
  for (std::int64_t i = 0; i < shape[axis]; ++i) rb_ary_push(rows, take_nested(dtype, shape, axis + 1, next));
  return rows;
}

}  // namespace

Survey survey(VALUE list, const Namespace& space) {
  Surveyor surveyor(space);
  if (!surveyor.visit(list, 0)) return {{0}, DType::Int32, false};
  Survey found = surveyor.finish();
  const auto* gap = std::ranges::find(found.shape, 0);
  while (found.shape.end() != gap) found.shape.pop_back();
  return found;
}

Survey survey_any(VALUE object, const Namespace& space) {
  if (RB_TYPE_P(object, T_ARRAY)) return survey(object, space);
  Surveyor surveyor(space);
  if (is_any_array(object)) {
    surveyor.note_array(object, 0);
  } else if (number_kind(object) != NumberKind::None) {
    surveyor.note_number(object);
  } else {
    fail(ErrorKind::Type, "invalid type for NArray: " + class_name(object));
  }
  return surveyor.finish();
}

Array from_nested(VALUE list, DType dtype, const Dims& shape) {
  if (shape.empty()) return reshape(from_nested(list, dtype, {1}), shape);
  if (checked_count(shape) == 0) return unallocated(dtype, shape);
  return Filler(dtype, shape).fill_from(list);
}

Array from_robject(VALUE robject, DType dtype) {
  const Dims shape = shape_of(robject);
  const VALUE elements = send(robject, "elements");
  if (!RB_TYPE_P(elements, T_ARRAY)) fail(ErrorKind::Type, "the elements of an RObject must be an Array");
  const std::int64_t bytes = size_of(dtype);
  HostBuffer buffer(element_count(shape) * bytes);
  for (std::int64_t i = 0; i < element_count(shape); ++i) {
    const Number number = to_number(rb_ary_entry(elements, i), dtype);
    std::memcpy(buffer.data() + i * bytes, number.bytes.data(), static_cast<std::size_t>(bytes));
  }
  return from_host(dtype, shape, buffer.data());
}

VALUE to_nested(const Array& array, const Dims& shape) {
  HostBuffer buffer(array.size() * size_of(array.dtype));
  read_all(array, buffer.data());
  const char* next = buffer.data();
  return take_nested(array.dtype, shape, 0, next);
}

}  // namespace fumo::ruby
