// The engine's public interface: the primitives from which every array method is built.
//
// Each behaves as if it ran at once, and one that throws leaves every array as it was. A result is a new
// row-major array unless it is called a view. Small host data is computed immediately; the rest is recorded.
#pragma once

#include <cstdint>
#include <span>

#include "engine/array.hpp"
#include "engine/error.hpp"
#include "engine/op.hpp"
#include "engine/routine.hpp"
#include "engine/settings.hpp"

namespace fumo {

/// An operand: an array or a number, borrowed for the call.
struct Input {
  // NOLINTBEGIN(google-explicit-constructor)
  Input(const Array& value) : array(&value) {}
  Input(const Number& value) : number(&value) {}
  // NOLINTEND(google-explicit-constructor)
  [[nodiscard]] DType dtype() const { return array != nullptr ? array->dtype : number->dtype; }

  const Array* array = nullptr;
  const Number* number = nullptr;
};

// Creating. Shapes go through `checked_count`.

/// Has no values until something is written, which leaves the rest 0. Reading it before is a runtime error.
Array unallocated(DType dtype, const Dims& shape);
bool is_allocated(const Array& array);
/// Drops the values of the array's storage, as if it were new.
void deallocate(const Array& array);
Array filled(const Number& value, const Dims& shape);
/// Int64 values `offset + i . strides`. If they are to be stretched over many `points`, even a few stay a recipe, so
/// that a gather can load whole rows.
Array iota(const Dims& shape, const Dims& strides, std::int64_t offset = 0, std::int64_t points = 0);
/// Copies row-major elements.
Array from_host(DType dtype, const Dims& shape, const void* elements);

// Computing. Operands broadcast, and have the dtypes that op.hpp asks for: nothing is upcast here.

Array map(Op op, Input a);
Array map(Op op, Input a, Input b);
Array map(Op op, Input a, Input b, Input c);
/// Always a new array. To the same dtype it is `copy`.
Array cast(const Array& array, DType dtype);
Array bit_cast(const Array& array, DType dtype);
/// Shares the data of a whole row-major array until either is written.
Array copy(const Array& array);
/// A copy, with as many elements in another shape.
Array reshape(const Array& array, const Dims& shape);
/// `combine` is Add, Mul (not complex), Min or Max (not complex; Bit too), in the array's own dtype. With no
/// points to combine the result is `identity_of`. Halves are combined in single precision, and rounded once.
Array reduce(Op combine, const Array& array, AxisSet axes, bool keep_dims = false);
/// The sum of `a * b` over `axes` of their broadcast shape, in an order that suits the larger one's strides.
/// With `unrounded`, the result has the dtype `accumulator_of` theirs.
Array sum_of_products(const Array& a, const Array& b, AxisSet axes, bool keep_dims = false, bool unrounded = false);
/// [..., m, k] times [..., k, n], of one dtype and rank 2 or more. The leading axes broadcast.
Array matmul(const Array& a, const Array& b, bool unrounded = false);
/// Records a library call on up to three inputs, copying any whose layout the routine does not take.
Array call(Routine routine, std::int64_t option, DType dtype, const Dims& shape, std::span<const Array> inputs);

// Indexing.

/// A view, with the shape of the Int64 `addresses`, of the elements at those addresses (see `Array`). They must
/// be in range. Say `distinct` only if none repeats; where one does, the last write to it wins.
Array view_at(const Array& array, const Array& addresses, bool distinct);
/// A view of as many elements in another shape: strided where that can be, and indexed otherwise.
Array view_as(const Array& array, const Dims& shape);

// Writing. The value is read in full before anything is written.

/// Casts `value` and broadcasts it to `target`'s shape.
void assign(const Array& target, Input value);
/// The same for a result of `target`'s dtype and shape that has no other use, which often spares a copy.
void assign_result(const Array& target, Array&& result);
/// `value` has `target`'s dtype.
void write_element(const Array& target, std::int64_t address, const Number& value);

// Reading, which computes what is pending and waits.

Number read_element(const Array& array, std::int64_t address);
/// The first element.
inline Number read_element(const Array& array) { return read_element(array, array.offset); }
/// Whether reading would neither compute nor wait.
bool is_on_host(const Array& array);
/// Writes `size()` row-major elements.
void read_all(const Array& array, void* elements);

// Integer ranges, so that a check at the call seldom has to wait.

/// Inclusive. A UInt64 past the largest Int64 counts as that.
struct Bounds {
  std::int64_t low, high;
};
/// What is known of an integer or Bit array without computing anything.
Bounds known_bounds(const Array& array);
/// Tells the engine what every value of a new array lies within.
void assume_bounds(const Array& array, Bounds bounds);
/// Whether every element is in range. Computes only if `known_bounds` cannot tell, and then once per version.
bool all_within(const Array& array, Bounds bounds);
/// Whether an element of an integer array equals `value`, at the same cost.
bool contains(const Array& array, std::int64_t value);

// Control.

/// Computes the arrays in one flush, without waiting for the device.
void evaluate(std::span<const Array> arrays);
/// Finishes pending writes to storages that had a buffer, and waits for the device and the compiler.
void synchronize();
bool runs_on_gpu();
Counters read_counters();

}  // namespace fumo
