// Arrays as strings of bytes, and byte order. In a string, eight Bits share a byte, lowest first.
#include <algorithm>
#include <bit>
#include <cstring>
#include <ranges>

#include "engine/memory.hpp"
#include "ruby_ext/ext/handle.hpp"
#include "ruby_ext/ext/host_buffer.hpp"
#include "ruby_ext/ext/methods.hpp"
#include "ruby_ext/ext/numbers.hpp"
#include "ruby_ext/ext/scalar.hpp"

namespace fumo::ruby {
namespace {

static_assert(std::endian::native == std::endian::little, "the packing of Bits and the byte order methods assume it");

std::int64_t byte_count(DType dtype, std::int64_t size) {
  return dtype == DType::Bit ? (size + 7) / 8 : size * size_of(dtype);
}

void read_packed(const Array& bits, char* packed) {
  const std::int64_t groups = byte_count(DType::Bit, bits.size());
  HostBuffer buffer(groups * 8);
  auto* words = buffer.data<std::uint64_t>();
  words[groups - 1] = 0;
  read_all(bits, words);
  // The product gathers the lowest bit of each byte into the highest byte.
  for (std::int64_t i = 0; i < groups; ++i) packed[i] = static_cast<char>(words[i] * 0x0102040810204080U >> 56);
}

Array from_packed(const Dims& shape, const char* packed) {
  const std::int64_t groups = byte_count(DType::Bit, element_count(shape));
  HostBuffer buffer(groups * 8);
  auto* words = buffer.data<std::uint64_t>();
  for (std::int64_t i = 0; i < groups; ++i) {
    // Byte k keeps bit k of its copy, and the sum carries that into its highest bit.
    const std::uint64_t spread = static_cast<unsigned char>(packed[i]) * 0x0101010101010101U & 0x8040201008040201U;
    words[i] = (spread + 0x7f7f7f7f7f7f7f7fU) >> 7 & 0x0101010101010101U;
  }
  return from_host(DType::Bit, shape, words);
}

Array from_string(DType dtype, const Dims& shape, VALUE string, std::int64_t offset) {
  const char* bytes = RSTRING_PTR(string) + offset;
  Array array = dtype == DType::Bit ? from_packed(shape, bytes) : from_host(dtype, shape, bytes);
  RB_GC_GUARD(string);
  return array;
}

/// Shares the bytes, and keeps them as they are whatever `to_int` or another thread does to the original.
VALUE frozen_string(VALUE string) {
  if (!RB_TYPE_P(string, T_STRING)) {
    fail(ErrorKind::Type, "wrong argument type " + class_name(string) + " (expected String)");
  }
  return rb_str_new_frozen(string);
}

VALUE byte_size(VALUE self) { return LL2NUM(byte_count(array_of(self).dtype, array_of(self).size())); }

VALUE to_binary(VALUE self) {
  const VALUE string = rb_usascii_str_new(nullptr, byte_count(array_of(self).dtype, array_of(self).size()));
  const Array array = array_of(self);
  if (array.size() == 0) return string;
  prefer_huge_pages(RSTRING_PTR(string), RSTRING_LEN(string));
  if (array.dtype == DType::Bit) {
    read_packed(array, RSTRING_PTR(string));
  } else {
    read_all(array, RSTRING_PTR(string));
  }
  return string;
}

VALUE from_binary(VALUE klass, Args args) {
  check_arity(args, 1, 2);
  const auto [space, dtype] = array_class(klass);
  const VALUE string = frozen_string(args[0]);
  const std::int64_t length = RSTRING_LEN(string);
  Dims shape{dtype == DType::Bit ? length * 8 : length / size_of(dtype)};
  if (args.size() == 2) {
    if (!RB_FIXNUM_P(plain_number(args[1])) && !RB_TYPE_P(args[1], T_ARRAY)) {
      fail(ErrorKind::Argument, "second argument must be size or shape");
    }
    shape = to_shape(args.subspan(1));
    if (byte_count(dtype, element_count(shape)) > length) fail(ErrorKind::Argument, "specified size is too large");
  } else if (shape[0] == 0) {
    fail(ErrorKind::Argument, "string is empty or too short");
  }
  return wrap_as(klass, *space, from_string(dtype, shape, string, 0));
}

void check_takes_bytes(const Handle& handle) {
  if (!handle.is_view() || !handle.space->follows_cumo) return;
  if (!handle.lies_in_a_run()) fail(ErrorKind::Argument, "cannot store binary data into a non-contiguous view");
  if (handle.array.dtype == DType::Bit && (handle.array.offset % 8 != 0 || handle.array.size() % 8 != 0)) {
    fail(ErrorKind::Argument, "cannot store binary data into a Bit view that does not begin and end on a byte");
  }
}

VALUE store_binary(VALUE self, Args args) {
  check_arity(args, 1, 2);
  const VALUE string = frozen_string(args[0]);
  const std::int64_t offset = args.size() == 2 ? to_int64(args[1]) : 0;
  if (offset < 0 || offset > RSTRING_LEN(string)) fail(ErrorKind::Argument, "offset is larger than string length");
  const Array& array = array_of(self);
  const std::int64_t bytes = byte_count(array.dtype, array.size());
  if (bytes > RSTRING_LEN(string) - offset) fail(ErrorKind::Argument, "string is too short to store");
  check_takes_bytes(handle_of(self));
  const Array& target = writable(self);
  assign(target, from_string(target.dtype, target.shape, string, offset));
  return LL2NUM(bytes);
}

/// Swaps neighbouring bytes, then neighbouring pairs, and so on.
Array reversed_bytes(const Array& array) {
  const std::int64_t bytes = size_of(array.dtype);
  // That takes up to 17 operations, which is longer than a loop over a few elements.
  if (std::array<char, 2048> few; array.size() * bytes <= std::ssize(few) && is_on_host(array)) {
    read_all(array, few.data());
    std::ranges::for_each(std::span(few).first(array.size() * bytes) | std::views::chunk(bytes), std::ranges::reverse);
    return from_host(array.dtype, array.shape, few.data());
  }
  if (is_complex(array.dtype)) {
    return map(Op::MakeComplex, reversed_bytes(map(Op::Imag, array)), reversed_bytes(map(Op::Real, array)));
  }
  if (bytes == 1) return copy(array);
  const DType word = bytes == 2 ? DType::UInt16 : (bytes == 4 ? DType::UInt32 : DType::UInt64);
  Array bits = bit_cast(array, word);
  for (int width = 8; width < bytes * 8; width *= 2) {
    const Number shift = Number::from_int(word, width);
    const Number lower = Number::from_uint(word, ~std::uint64_t{0} / ((std::uint64_t{1} << width) + 1));
    bits = map(Op::Or, map(Op::Shl, map(Op::And, bits, lower), shift), map(Op::And, map(Op::Shr, bits, shift), lower));
  }
  return bit_cast(bits, array.dtype);
}

VALUE swap_byte(VALUE self) {
  const Handle& handle = handle_of(self);
  const Updating updating({self});
  const VALUE result = deliver(*handle.space, reversed_bytes(handle.array), {self});
  handle_of(result).byte_swapped = !handle.byte_swapped;
  return result;
}

template <bool Swapped>
VALUE has_order(VALUE self) {
  return handle_of(self).byte_swapped == Swapped ? Qtrue : Qfalse;
}

template <bool Swapped>
VALUE to_order(VALUE self) {
  return handle_of(self).byte_swapped == Swapped ? self : swap_byte(self);
}

}  // namespace

void define_bytes(Namespace& space) {
  define_singleton(space.narray, "from_binary from_string", method<from_binary>());
  define(space.narray, "byte_size", method<byte_size>());
  define(space.narray, "to_binary to_string", method<to_binary>());
  define(space.narray, "store_binary", method<store_binary>());
  define(space.narray, "swap_byte hton", method<swap_byte>());
  define(space.narray, "byte_swapped? network_order?", method<has_order<true>>());
  define(space.narray, "host_order? little_endian? vacs_order?", method<has_order<false>>());
  define(space.narray, "to_swapped to_network", method<to_order<true>>());
  define(space.narray, "to_host to_vacs", method<to_order<false>>());
}

}  // namespace fumo::ruby
