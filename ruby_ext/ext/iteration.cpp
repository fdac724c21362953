// Handing elements to Ruby: to_a, each and map.
//
// A block may raise, break, or belong to a Fiber that is never resumed. So the frames that yield own nothing:
// whatever a walk needs is a Ruby object.
#include <cstring>
#include <type_traits>

#include "ruby_ext/ext/methods.hpp"
#include "ruby_ext/ext/nested.hpp"
#include "ruby_ext/ext/numbers.hpp"
#include "ruby_ext/ext/selection.hpp"

namespace fumo::ruby {
namespace {

/// Bytes that the collector frees, or that are on the stack if they are few.
class Scratch {
 public:
  char* reserve(std::int64_t bytes) {
    if (bytes <= std::ssize(local_)) return local_.data();
    string_ = rb_str_tmp_new(bytes);
    return RSTRING_PTR(string_);
  }

 private:
  alignas(16) std::array<char, 512> local_;
  volatile VALUE string_ = Qnil;
};

/// Visits the elements in row-major order. It reads them in batches until the block writes to the storage, and one
/// by one after that.
class Walk {
 public:
  explicit Walk(VALUE self)
      : view_(wrap_view(self, Array(array_of(self)))),
        array_(array_of(view_)),
        owner_(owner_of(self)),
        read_(element_reader(array_.dtype)),
        size_(array_.size()),
        bytes_(size_of(array_.dtype)),
        writes_(owner_.writes) {
    std::fill_n(index_.begin(), std::max(array_.rank(), 1), 0);
  }

  [[nodiscard]] const Array& array() const { return array_; }
  [[nodiscard]] bool done() const { return position_ == size_; }
  [[nodiscard]] std::int64_t position() const { return position_; }
  void advance() { ++position_; }

  VALUE element() {
    if (owner_.writes != writes_) [[unlikely]]
      return to_ruby(read_element(array_, flat_address(array_, position_)));
    if (position_ == batch_end_) [[unlikely]]
      read_batch();
    return read_(batch_ + (position_ - batch_start_) * bytes_);
  }

  /// The element and its coordinates; call it at every position. A zero-dimensional array has the one coordinate 0.
  VALUE element_with_index() {
    std::array<VALUE, kMaxRank + 1> values;
    values[0] = element();
    const int count = std::max(array_.rank(), 1);
    for (int axis = 0; axis < count; ++axis) values[axis + 1] = LONG2FIX(index_[axis]);
    for (int axis = array_.rank() - 1; axis >= 0 && ++index_[axis] == array_.shape[axis]; --axis) index_[axis] = 0;
    return rb_ary_new_from_values(count + 1, values.data());
  }

  /// Replaces the current element of `self`. Only through an index could that change one that is still to come.
  void write(VALUE self, const Number& value) {
    check_writable(self, array_);
    write_element(array_, flat_address(array_, position_), value);
    if (!array_.indexed()) ++writes_;
  }

 private:
  /// Batches grow, so that a walk that stops early reads little, up to about the size of a core's cache.
  static constexpr std::int64_t kFirstBatch = 4096;
  static constexpr std::int64_t kLargestBatch = 1 << 16;

  /// Whole rows where they fit, because a strided copy is cheaper than a gather.
  [[nodiscard]] Array next_batch() const {
    if (size_ <= kFirstBatch) return array_;
    evaluate({&array_, 1});
    const std::int64_t wanted = std::min(size_ - position_, std::clamp(position_ * 4, kFirstBatch, kLargestBatch));
    const std::int64_t row = size_ / array_.shape[0];
    if (row > kLargestBatch) return slice(view_as(array_, {size_}), 0, position_, wanted);
    return slice(array_, 0, position_ / row, std::max<std::int64_t>(wanted / row, 1));
  }

  [[gnu::noinline]] void read_batch() {
    if (batch_ == nullptr) batch_ = scratch_.reserve(std::min(size_, kLargestBatch) * bytes_);
    const Array batch = next_batch();
    read_all(batch, batch_);
    batch_start_ = position_;
    batch_end_ = position_ + batch.size();
  }

  volatile VALUE view_;  ///< Keeps its shape if the block reshapes the receiver.
  const Array& array_;
  const Handle& owner_;
  ElementReader read_;
  std::int64_t size_, bytes_;
  std::uint32_t writes_;
  std::int64_t position_ = 0, batch_start_ = 0, batch_end_ = 0;
  char* batch_ = nullptr;
  Scratch scratch_;
  std::array<std::int64_t, kMaxRank> index_;
};
static_assert(std::is_trivially_destructible_v<Walk>, "a block may jump over it");

template <bool WithIndex>
VALUE yield_element(Walk& walk) {
  return rb_yield(WithIndex ? walk.element_with_index() : walk.element());
}

template <bool WithIndex>
VALUE each(VALUE self) {
  for (Walk walk(self); !walk.done(); walk.advance()) yield_element<WithIndex>(walk);
  return self;
}

template <bool WithIndex>
VALUE map_in_place(VALUE self) {
  writable(self);
  for (Walk walk(self); !walk.done(); walk.advance()) {
    walk.write(self, to_number(yield_element<WithIndex>(walk), walk.array().dtype));
  }
  return self;
}

template <bool WithIndex>
VALUE map_elements(VALUE self) {
  if (handle_of(self).inplace) return map_in_place<WithIndex>(self);
  Walk walk(self);
  const DType dtype = walk.array().dtype;
  const std::int64_t bytes = size_of(dtype);
  Scratch scratch;
  // The slack lets every element be copied as a whole Number, which needs no call.
  char* results = scratch.reserve(walk.array().size() * bytes + std::ssize(Number{}.bytes));
  for (; !walk.done(); walk.advance()) {
    const Number result = to_number(yield_element<WithIndex>(walk), dtype);
    std::memcpy(results + walk.position() * bytes, result.bytes.data(), result.bytes.size());
  }
  return wrap(*handle_of(self).space, from_host(dtype, walk.array().shape, results));
}

VALUE to_a(VALUE self) {
  const Array array = array_of(self);
  return to_nested(array, array.rank() > 0 ? array.shape : Dims{1});
}

}  // namespace

void define_iteration(Namespace& space) {
  define_methods(space, {
                            {kEveryKind, "to_a", method<to_a>()},
                            {kEveryKind, "each", method<each<false>>()},
                            {kEveryKind, "each_with_index", method<each<true>>()},
                            {kEveryKind, "map", method<map_elements<false>>()},
                            {kEveryKind, "map_with_index", method<map_elements<true>>()},
                        });
}

}  // namespace fumo::ruby
