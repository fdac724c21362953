#include "ruby_ext/ext/subscripts.hpp"

#include "ruby_ext/ext/nested.hpp"
#include "ruby_ext/ext/numbers.hpp"
#include "ruby_ext/ext/operands.hpp"
#include "ruby_ext/ext/ranges.hpp"
#include "ruby_ext/ext/scalar.hpp"

namespace fumo::ruby {
namespace {

using Form = Subscript::Form;

/// Up to here, a loop over host indices costs less than the engine's check and address arithmetic.
constexpr std::int64_t kFewIndices = 1024;

Subscript simple(Form form, std::int64_t first = 0) { return {form, false, false, false, first, 0, 1}; }

Subscript read_symbol(VALUE value) {
  static const std::array<std::pair<VALUE, Form>, 10> kSymbols{{
      {symbol("new"), Form::New},
      {symbol("-"), Form::New},
      {symbol("*"), Form::All},
      {symbol("all"), Form::All},
      {symbol("rest"), Form::Rest},
      {symbol("~"), Form::Rest},
      {symbol("reverse"), Form::Reversed},
      {symbol("sum"), Form::Marked},
      {symbol("reduce"), Form::Marked},
      {symbol("+"), Form::Marked},
  }};
  for (const auto& [name, form] : kSymbols) {
    if (name == value) return simple(form);
  }
  fail(ErrorKind::Index, "invalid symbol for index");
}

[[gnu::always_inline]] inline Subscript read_range(const RangeParts& range) {
  if (number_kind(range.step) != NumberKind::Integer) fail(ErrorKind::Argument, "step must be an Integer");
  Subscript item{Form::Range, range.begin != Qnil, range.end != Qnil, range.exclude_end != 0, 0,
                 0,           to_int64(range.step)};
  if (item.step == 0) fail(ErrorKind::Argument, "step must not be zero");
  if (item.has_first) item.first = to_int64(range.begin);
  if (item.has_last) item.last = to_int64(range.end);
  return item;
}

/// `range.each` stands for the range, even one like `0..-1` that yields nothing. Only `inspect` tells which it was.
Subscript read_enumerator(VALUE enumerator) {
  const VALUE pattern =
      protect([] { return rb_reg_new_str(rb_str_new_cstr(R"(: (-?\d+)(\.\.\.?)(-?\d+)?:each>\z)"), 0); });
  const VALUE match = send(pattern, "match", {send(enumerator, "inspect")});
  if (match == Qnil) fail(ErrorKind::Type, "an Enumerator as an index must be `each` of a Range of Integers");
  const auto end = [match](int group) {
    const VALUE digits = rb_reg_nth_match(group, match);
    return digits == Qnil ? Qnil : send(digits, "to_i");
  };
  return read_range({end(1), end(3), INT2FIX(1), RSTRING_LEN(rb_reg_nth_match(2, match)) == 3 ? 1 : 0});
}

bool holds_only_fixnums(VALUE list) {
  for (long i = 0; i < RARRAY_LEN(list); ++i) {
    if (!RB_FIXNUM_P(RARRAY_AREF(list, i))) return false;
  }
  return true;
}

}  // namespace

Subscripts::Subscripts(Args args, const Namespace& space, bool sole_list_nests) : space_(space), count_(args.size()) {
  if (args.size() > items_.size()) fail(ErrorKind::Index, "too many indices");
  Subscript* item = items_.data();
  for (const VALUE value : args) {
    ::new (item) Subscript(read(value, sole_list_nests && args.size() == 1));
    ++counts_[static_cast<std::size_t>(item++->form)];
  }
}

[[gnu::always_inline]] inline Subscript Subscripts::read(VALUE value, bool nests) {
  if (RB_FIXNUM_P(value)) return simple(Form::Position, RB_FIX2LONG(value));
  if (value == Qtrue || value == Qnil) return simple(Form::All);
  if (value == Qfalse) return simple(Form::Rest);
  if (RB_TYPE_P(value, T_STRUCT)) {
    if (const auto range = range_parts(value)) return read_range(*range);
  }
  return read_unusual(value, nests);
}

Subscript Subscripts::read_unusual(VALUE value, bool nests) {
  if (RB_SYMBOL_P(value)) return read_symbol(value);
  if (RB_TYPE_P(value, T_ARRAY)) return read_list(value, nests);
  if (is_array(value)) {
    const Array& array = array_of(value);
    if (array.rank() == 0 && is_integer(array.dtype) && space_.follows_cumo) return read_position(array);
    return read_array(among(kIntegers | kBit, array.dtype) ? array : to_array(value, DType::Int64));
  }
  if (is_scalar(value) && number_kind(value) == NumberKind::Integer) {
    if (const auto pending = pending_value(value)) return read_position(*pending);
  }
  if (const auto range = range_parts(value)) return read_range(*range);
  if (number_kind(value) <= NumberKind::Float) return simple(Form::Position, to_int64(value));
  if (is_robject(value)) return read_array(to_array(value, DType::Int64));
  if (RTEST(rb_obj_is_kind_of(value, rb_cEnumerator))) return read_enumerator(value);
  fail(ErrorKind::Index, "not allowed type");
}

Subscript Subscripts::read_list(VALUE list, bool nests) {
  if (nests && !holds_only_fixnums(list)) {
    const Survey found = survey(list, space_);
    if (!found.dtype && !found.needs_robject) fail(ErrorKind::Cast, "cannot convert to NArray");
    return read_array(from_nested(list, DType::Int64, found.shape));
  }
  IndexList result;
  result.known.reserve(static_cast<std::size_t>(RARRAY_LEN(list)));
  for (long i = 0; i < RARRAY_LEN(list); ++i) result.known.push_back(to_int64(RARRAY_AREF(list, i)));
  result.shape = {std::ssize(result.known)};
  return keep(Form::List, std::move(result));
}

Subscript Subscripts::read_array(Array array) {
  if (is_half(array.dtype)) array = cast(array, DType::SFloat);
  IndexList result{array.shape, {}, {}};
  const std::int64_t size = array.size();
  if (array.dtype == DType::Bit || size > kFewIndices || (size > 0 && !is_on_host(array))) {
    result.pending = std::move(array);
  } else if (size > 0) {
    // Reads the narrow elements into the front of the vector, then widens them from the back.
    result.known.resize(static_cast<std::size_t>(size));
    read_all(array, result.known.data());
    with_real_type(array.dtype, [&]<class T>(T index) {
      for (std::size_t i = result.known.size(); i-- > 0;) {
        std::memcpy(&index, reinterpret_cast<const char*>(result.known.data()) + i * sizeof index, sizeof index);
        result.known[i] =
            index > T{0} && static_cast<std::int64_t>(index) < 0 ? INT64_MAX : static_cast<std::int64_t>(index);
      }
    });
  }
  return keep(Form::List, std::move(result));
}

Subscript Subscripts::read_position(const Array& value) {
  if (!is_on_host(value)) return keep(Form::LazyPosition, {{}, {}, value});
  return simple(Form::Position, to_int64(to_ruby(read_element(value))));
}

Subscript Subscripts::keep(Form form, IndexList&& list) {
  lists_.push_back(std::move(list));
  return simple(form, std::ssize(lists_) - 1);
}

}  // namespace fumo::ruby
