// The binary layout of DLPack's DLManagedTensor, which has not changed since version 0.2. Distributions' headers are
// too old to name a boolean type.
#pragma once

#include <cstddef>
#include <cstdint>

namespace fumo::dlpack {

enum class DeviceType : std::int32_t { Cpu = 1, Cuda = 2, CudaHost = 3, CudaManaged = 13 };
enum class TypeCode : std::uint8_t { Int = 0, UInt = 1, Float = 2, Bfloat = 4, Complex = 5, Bool = 6 };

struct DataType {
  TypeCode code;
  std::uint8_t bits;
  std::uint16_t lanes;
  bool operator==(const DataType&) const = default;
};

struct ManagedTensor {
  void* data;
  DeviceType device_type = DeviceType::Cpu;
  std::int32_t device_id;
  std::int32_t ndim;
  DataType dtype;
  std::int64_t* shape;
  std::int64_t* strides;  ///< In elements. Null for row-major.
  std::uint64_t byte_offset;
  void* context;
  void (*deleter)(ManagedTensor* self);  ///< May be null.
};

static_assert(sizeof(ManagedTensor) == 64 && offsetof(ManagedTensor, context) == 48);

}  // namespace fumo::dlpack
