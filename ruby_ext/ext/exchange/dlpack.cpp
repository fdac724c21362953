// DLPack tensors from arrays, and arrays from them. A Fumo::DLPack object owns a tensor until it is released.
#include <format>
#include <memory>

#include "engine/exchange.hpp"
#include "ruby_ext/ext/exchange/dlpack_abi.hpp"
#include "ruby_ext/ext/exchange/exchange.hpp"
#include "ruby_ext/ext/handle.hpp"
#include "ruby_ext/ext/numbers.hpp"

namespace fumo::ruby {
namespace {

using dlpack::ManagedTensor;

void delete_tensor(void* pointer) {
  auto* tensor = static_cast<ManagedTensor*>(pointer);
  if (tensor != nullptr && tensor->deleter != nullptr) tensor->deleter(tensor);
}

const rb_data_type_t kCapsuleType{
    .wrap_struct_name = "Fumo::DLPack",
    .function = {.dmark = nullptr, .dfree = delete_tensor, .dsize = nullptr, .dcompact = nullptr, .reserved{}},
    .parent = nullptr,
    .data = nullptr,
    .flags = RUBY_TYPED_FREE_IMMEDIATELY | RUBY_TYPED_WB_PROTECTED,
};

dlpack::TypeCode dlpack_code(DType dtype) {
  switch (info(dtype).kind) {
    case Kind::Bit: return dlpack::TypeCode::Bool;
    case Kind::Signed: return dlpack::TypeCode::Int;
    case Kind::Unsigned: return dlpack::TypeCode::UInt;
    case Kind::Complex: return dlpack::TypeCode::Complex;
    default: return dtype == DType::BFloat ? dlpack::TypeCode::Bfloat : dlpack::TypeCode::Float;
  }
}

dlpack::DataType dlpack_type(DType dtype) {
  return {dlpack_code(dtype), static_cast<std::uint8_t>(size_of(dtype) * 8), 1};
}

DType dtype_of_tensor(const ManagedTensor& tensor) {
  for (std::size_t i = 0; i < kDTypes.size(); ++i) {
    if (dlpack_type(static_cast<DType>(i)) == tensor.dtype) return static_cast<DType>(i);
  }
  fail(ErrorKind::Type, std::format("no array class holds the DLPack type with code {}, {} bits and {} lanes",
                                    static_cast<int>(tensor.dtype.code), tensor.dtype.bits, tensor.dtype.lanes));
}

Place place_of_tensor(const ManagedTensor& tensor) {
  switch (tensor.device_type) {
    case dlpack::DeviceType::Cpu:
    case dlpack::DeviceType::CudaHost: return Place::Host;
    case dlpack::DeviceType::Cuda:
    case dlpack::DeviceType::CudaManaged: return Place::Device;
  }
  fail(ErrorKind::Argument, std::format("cannot read a DLPack tensor on device type {}; move it to the CPU or CUDA",
                                        static_cast<int>(tensor.device_type)));
}

/// Dropping an Array needs no lock, so a consumer may call the deleter on any thread.
struct ExportedTensor {
  ExportedTensor(Array kept, void* first, Place place) : array(std::move(kept)) {
    tensor = {.data = first,
              .device_type = place == Place::Host ? dlpack::DeviceType::Cpu : dlpack::DeviceType::Cuda,
              .device_id = place == Place::Host ? 0 : current_device,
              .ndim = array.rank(),
              .dtype = dlpack_type(array.dtype),
              .shape = array.shape.begin(),
              .strides = array.strides.begin(),
              .byte_offset = 0,
              .context = this,
              .deleter = [](ManagedTensor* self) { delete static_cast<ExportedTensor*>(self->context); }};
  }

  Array array;
  ManagedTensor tensor{};
};

void check_reachable(Place place) {
  if (place == Place::Device && !runs_on_gpu()) {
    fail(ErrorKind::Backend, "cannot exchange GPU memory while Fumo runs on the CPU");
  }
}

Array shareable(VALUE object) {
  Array array = writable(object);
  // PyTorch takes a negative stride for a fatal error.
  if (array.indexed() || std::ranges::any_of(array.strides, [](std::int64_t stride) { return stride < 0; })) {
    fail(ErrorKind::Argument, "cannot share a view that is reversed or made with an index array; dup it first");
  }
  return array;
}

VALUE array_to_dlpack(VALUE /*native*/, VALUE object, VALUE on_device, VALUE share) {
  const VALUE capsule = rb_data_typed_object_wrap(rb_path2class("Fumo::DLPack"), nullptr, &kCapsuleType);
  const Place place = RTEST(on_device) ? Place::Device : Place::Host;
  check_reachable(place);
  const Array array = RTEST(share) ? shareable(object) : copy(array_of(object));
  char* first = nullptr;
  if (array.size() != 0) {
    first = static_cast<char*>(pin(array, Permission::Write, place)) + array.offset * size_of(array.dtype);
  }
  if (place == Place::Device) synchronize();
  RTYPEDDATA_DATA(capsule) = &(new ExportedTensor(array, first, place))->tensor;
  return capsule;
}

VALUE release_capsule(VALUE capsule) {
  void* tensor = std::exchange(RTYPEDDATA_DATA(capsule), nullptr);
  if (tensor == nullptr) fail(ErrorKind::Runtime, "this DLPack tensor has already been handed over");
  return ULL2NUM(reinterpret_cast<std::uintptr_t>(tensor));
}

Dims dims_at(const std::int64_t* values, int count) {
  Dims dims;
  for (int axis = 0; axis < count; ++axis) dims.push_back(values[axis]);
  return dims;
}

Array sharing_tensor(const std::shared_ptr<ManagedTensor>& tensor, const Dims& shape, const Dims& strides,
                     char* first) {
  constexpr std::uintptr_t kDeviceAlignment = 32;
  const DType dtype = dtype_of_tensor(*tensor);
  const Place place = place_of_tensor(*tensor);
  const std::uintptr_t alignment = place == Place::Host ? size_of(info(dtype).real) : kDeviceAlignment;
  if (!is_row_major(shape, strides) || reinterpret_cast<std::uintptr_t>(first) % alignment != 0) {
    fail(ErrorKind::Argument,
         std::format("only a row-major tensor aligned to {} bytes can be shared; leave out share: to copy", alignment));
  }
  if (place == Place::Device && tensor->device_id != current_device) {
    fail(ErrorKind::Argument, std::format("cannot share a tensor on GPU {} while GPU {} is current", tensor->device_id,
                                          static_cast<int>(current_device)));
  }
  Array array = adopt(dtype, shape, place, first, tensor);
  pin(array, Permission::Write, place);
  return array;
}

VALUE array_from_dlpack(VALUE /*native*/, VALUE klass, VALUE address, VALUE share) {
  const std::int64_t location = to_int64(address);
  if (location <= 0) fail(ErrorKind::Argument, std::format("{} is not the address of a DLPack tensor", location));
  const std::shared_ptr<ManagedTensor> tensor(reinterpret_cast<ManagedTensor*>(location), delete_tensor);
  if (tensor->ndim < 0) fail(ErrorKind::Argument, std::format("a DLPack tensor cannot have {} axes", tensor->ndim));
  const Dims shape = dims_at(tensor->shape, tensor->ndim);
  const bool empty = checked_count(shape) == 0;
  if (!empty && tensor->data == nullptr) fail(ErrorKind::Argument, "the DLPack tensor has no data");
  const Dims strides = tensor->strides != nullptr ? dims_at(tensor->strides, tensor->ndim) : row_major_strides(shape);
  char* first = static_cast<char*>(tensor->data) + tensor->byte_offset;
  const Place place = place_of_tensor(*tensor);
  check_reachable(place);
  return wrap(namespace_of(klass), RTEST(share) && !empty
                                       ? sharing_tensor(tensor, shape, strides, first)
                                       : from_foreign(place, dtype_of_tensor(*tensor), shape, strides, first));
}

}  // namespace

void define_dlpack(VALUE native) {
  const VALUE capsule = rb_define_class_under(rb_path2class("Fumo"), "DLPack", rb_cObject);
  rb_undef_alloc_func(capsule);
  define(capsule, "release", method<release_capsule>());
  define_singleton(native, "to_dlpack", method<array_to_dlpack>());
  define_singleton(native, "from_dlpack", method<array_from_dlpack>());
}

}  // namespace fumo::ruby
