// The inner loops of RObject, whose logic is in Ruby. A list is a Ruby Array, which the methods called on its
// items are free to change, so every access is checked.
#include <algorithm>
#include <array>
#include <vector>

#include "engine/operations.hpp"
#include "ruby_ext/ext/handle.hpp"
#include "ruby_ext/ext/methods.hpp"

namespace fumo::ruby {
namespace {

long length_of(VALUE list) {
  if (!RB_TYPE_P(list, T_ARRAY)) fail(ErrorKind::Type, "expected an Array");
  return RARRAY_LEN(list);
}

VALUE item(VALUE list, long position) {
  return position >= 0 && position < RARRAY_LEN(list) ? RARRAY_AREF(list, position) : Qnil;
}

/// A method of one argument. Ruby answers the common ones on small numbers without a call, and so does this.
class Operator {
 public:
  explicit Operator(VALUE name) {
    if (!RB_SYMBOL_P(name)) fail(ErrorKind::Type, "expected a Symbol");
    id_ = rb_sym2id(name);
    shortcut_ = id_ == rb_intern("==") ? '=' : id_;
  }

  /// May raise.
  VALUE operator()(VALUE left, VALUE right) const {
    VALUE result = Qundef;
    if (RB_FIXNUM_P(left) && RB_FIXNUM_P(right)) result = on_integers(FIX2LONG(left), FIX2LONG(right));
    if (RB_FLONUM_P(left) && RB_FLONUM_P(right)) result = on_floats(RFLOAT_VALUE(left), RFLOAT_VALUE(right));
    return result != Qundef ? result : rb_funcallv(left, id_, 1, &right);
  }

 private:
  [[nodiscard]] VALUE on_integers(long left, long right) const {
    long product = 0;
    switch (shortcut_) {
      case '+': return LONG2NUM(left + right);
      case '-': return LONG2NUM(left - right);
      case '*': return __builtin_mul_overflow(left, right, &product) ? Qundef : LONG2NUM(product);
      default: return compared(left, right);
    }
  }

  [[nodiscard]] VALUE on_floats(double left, double right) const {
    switch (shortcut_) {
      case '+': return DBL2NUM(left + right);
      case '-': return DBL2NUM(left - right);
      case '*': return DBL2NUM(left * right);
      default: return compared(left, right);
    }
  }

  template <class T>
  [[nodiscard]] VALUE compared(T left, T right) const {
    switch (shortcut_) {
      case '<': return left < right ? Qtrue : Qfalse;
      case '>': return left > right ? Qtrue : Qfalse;
      case '=': return left == right ? Qtrue : Qfalse;
      default: return Qundef;
    }
  }

  ID id_;
  ID shortcut_;  ///< The ID of a one-character operator is that character.
};

/// Cells in the order of an Int64 array of positions, which is read a batch of rows at a time so that it stays in
/// cache. With nil for positions the cells are in order, and a lone cell repeats.
class ChosenCells {
 public:
  ChosenCells(VALUE cells, VALUE positions) : cells_(cells), size_(length_of(cells)), step_(size_ == 1 ? 0 : 1) {
    if (NIL_P(positions)) return;
    positions_ = array_of(positions);
    if (positions_.dtype != DType::Int64) fail(ErrorKind::Type, "expected an Int64 array");
    if (positions_.rank() == 0) positions_ = expand(positions_, 0);
    if (positions_.indexed()) evaluate({&positions_, 1});  // Once, rather than for each batch.
    size_ = positions_.size();
    if (size_ > 0) row_ = size_ / positions_.shape[0];
  }

  [[nodiscard]] long size() const { return size_; }
  [[nodiscard]] long row() const { return row_; }

  /// Makes the items from `start` to `end`, both multiples of `row()`, the ones that can be reached.
  void load(long start, long end) {
    if (!positions_.storage) return;
    start_ = start;
    addresses_.resize(end - start);
    read_all(slice(positions_, 0, start / row_, (end - start) / row_), addresses_.data());
  }

  [[nodiscard]] long address(long i) const { return positions_.storage ? addresses_[i - start_] : i * step_; }
  VALUE operator[](long i) const { return item(cells_, address(i)); }

 private:
  VALUE cells_;
  Array positions_;
  std::vector<std::int64_t> addresses_;
  long size_;
  long step_;
  long row_ = 1;
  long start_ = 0;
};

/// Calls `body(start, end)`, which may raise, for each batch of two selections of one shape.
template <class Body>
void each_batch(ChosenCells& first, ChosenCells* second, const Body& body) {
  constexpr long kBatch = 32768;
  const long row = std::max(first.row(), second != nullptr ? second->row() : 1);
  const long batch = std::max(kBatch / row, 1L) * row;
  for (long start = 0; start < first.size(); start += batch) {
    const long end = std::min(start + batch, first.size());
    first.load(start, end);
    if (second != nullptr) second->load(start, end);
    protect([&] {
      body(start, end);
      return Qnil;
    });
  }
}

/// A list of `make(i)`. Items are appended in blocks, since each append has a fixed cost.
template <class Make>
VALUE collect(ChosenCells& first, ChosenCells* second, const Make& make) {
  const VALUE list = protect([&] { return rb_ary_new_capa(first.size()); });
  each_batch(first, second, [&](long start, long end) {
    std::array<VALUE, 256> block;  // On the stack, where the collector sees it.
    while (start < end) {
      const long length = std::min(std::ssize(block), end - start);
      for (long i = 0; i < length; ++i) block[i] = make(start++);
      rb_ary_cat(list, block.data(), length);
    }
  });
  return list;
}

/// The selected cells, or what a block makes of each. A cell is read just before the block gets it.
VALUE gather(VALUE /*native*/, VALUE cells, VALUE positions) {
  ChosenCells source(cells, positions);
  const bool yields = rb_block_given_p() != 0;
  return collect(source, nullptr, [&](long i) { return yields ? rb_yield(source[i]) : source[i]; });
}

VALUE scatter(VALUE /*native*/, VALUE cells, VALUE positions, VALUE items) {
  ChosenCells target(cells, positions);
  if (length_of(items) != target.size()) fail(ErrorKind::Argument, "expected one item for each position");
  each_batch(target, nullptr, [&](long start, long end) {
    for (long i = start; i < end; ++i) rb_ary_store(cells, target.address(i), item(items, i));
  });
  return cells;
}

/// Each left item's method `name`, called with its right item.
VALUE call_each(VALUE /*native*/, VALUE name, VALUE lefts, VALUE left_positions, VALUE rights, VALUE right_positions) {
  const Operator call(name);
  ChosenCells left(lefts, left_positions);
  ChosenCells right(rights, right_positions);
  const bool alike = right.size() == left.size() && (NIL_P(left_positions) || right.row() == left.row());
  if (!NIL_P(right_positions) && !alike) fail(ErrorKind::Argument, "expected positions of one shape");
  return collect(left, &right, [&](long i) { return call(left[i], right[i]); });
}

/// A String with a byte for each item: 1 where it is truthy, and otherwise 0.
VALUE truth_bytes(VALUE /*native*/, VALUE list) {
  const long count = length_of(list);
  const VALUE bytes = rb_str_new(nullptr, count);
  char* next = RSTRING_PTR(bytes);
  for (long i = 0; i < count; ++i) next[i] = RTEST(RARRAY_AREF(list, i)) ? 1 : 0;
  return bytes;
}

/// Combines the items in order, each as the receiver with the result so far as its argument.
VALUE fold(VALUE /*native*/, VALUE list, VALUE name, VALUE initial) {
  const Operator call(name);
  const long count = length_of(list);
  return protect([&] {
    VALUE result = initial;
    for (long i = 0; i < count; ++i) result = call(item(list, i), result);
    return result;
  });
}

/// The position of the first item that no later one beats by the comparison `name`.
VALUE first_best(VALUE /*native*/, VALUE list, VALUE name) {
  const Operator beats(name);
  const long count = length_of(list);
  return protect([&] {
    long best = 0;
    for (long i = 1; i < count; ++i) {
      if (RTEST(beats(item(list, i), item(list, best)))) best = i;
    }
    return LONG2NUM(best);
  });
}

}  // namespace

void define_object_loops(VALUE native) {
  define_singleton(native, "gather", method<gather>());
  define_singleton(native, "scatter", method<scatter>());
  define_singleton(native, "call_each", method<call_each>());
  define_singleton(native, "truth_bytes", method<truth_bytes>());
  define_singleton(native, "fold", method<fold>());
  define_singleton(native, "first_best", method<first_best>());
}

}  // namespace fumo::ruby
