// The part of cuDNN 9's graph API that Fumo uses. It is declared here so that the build needs no cuDNN; the stand-in
// under tests/ is built from the real header, and refuses any value that differs from it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "jit/shared_library.hpp"

struct cudnnContext;
struct CUstream_st;

namespace fumo::cuda::cudnn {

enum class Status : int { Success = 0, NotSupported = 3000, InternalError = 4000, OutOfDeviceMemory = 4004 };

constexpr bool is_unsupported(Status status) {
  return status >= Status::NotSupported && status < Status::InternalError;
}

enum class DataType : int { Float = 0, Double = 1, Half = 2, BFloat16 = 9 };
enum class ConvolutionMode : int { CrossCorrelation = 1 };
enum class HeuristicMode : int { Instant = 0, Fallback = 2 };
enum class Note : int { TensorCore = 0, DownConvertsInputs = 1, ReducedPrecisionSums = 2, Nondeterministic = 4 };

enum class Kind : int {
  Convolution = 1,
  Engine = 2,
  EngineConfig = 3,
  Heuristics = 4,
  Plan = 5,
  Forward = 10,
  BackwardFilter = 11,
  BackwardData = 12,
  Graph = 15,
  VariantPack = 16,
  Tensor = 17,
};

enum class Type : int {
  Handle = 0,
  DataType = 1,
  Int64 = 3,
  Float = 4,
  Double = 5,
  Pointer = 6,
  ConvolutionMode = 7,
  HeuristicMode = 8,
  Note = 11,
  Descriptor = 15,
};

enum class Attribute : int {
  ComputeType = 100,
  ConvolutionMode = 101,
  Dilations = 102,
  FilterStrides = 103,
  PostPaddings = 104,
  PrePaddings = 105,
  SpatialRank = 106,
  HeuristicMode = 200,
  HeuristicGraph = 201,
  HeuristicResults = 202,
  ConfigEngine = 300,
  PlanHandle = 400,
  PlanConfig = 401,
  PlanWorkspace = 402,
  ForwardAlpha = 700,
  ForwardBeta = 701,
  ForwardConvolution = 702,
  ForwardW = 703,
  ForwardX = 704,
  ForwardY = 705,
  BackwardDataAlpha = 706,
  BackwardDataBeta = 707,
  BackwardDataConvolution = 708,
  BackwardDataW = 709,
  BackwardDataDx = 710,
  BackwardDataDy = 711,
  BackwardFilterAlpha = 712,
  BackwardFilterBeta = 713,
  BackwardFilterConvolution = 714,
  BackwardFilterDw = 715,
  BackwardFilterX = 716,
  BackwardFilterDy = 717,
  GraphHandle = 800,
  GraphOperations = 801,
  TensorAlignment = 900,
  TensorDataType = 901,
  TensorShape = 902,
  TensorStrides = 903,
  TensorId = 906,
  PackIds = 1000,
  PackPointers = 1001,
  PackWorkspace = 1003,
  EngineIndex = 1301,
  EngineNotes = 1303,
};

struct Api {
  template <class... Parameters>
  using Function = Status (*)(Parameters...);

  /// Throws a cuDNN error, or a memory error, that names `call` and the cause.
  void require(Status status, const char* call) const {
    if (status != Status::Success) [[unlikely]]
      report(status, call);
  }
  [[noreturn]] void report(Status status, const char* call) const;
  /// The status's name, and what cuDNN says about this thread's last failure.
  [[nodiscard]] std::string cause(Status status) const;

  SharedLibrary library;

#define FUMO_CUDNN_IMPORT(name, ...) __VA_ARGS__ name = library.function<__VA_ARGS__>(#name)
  FUMO_CUDNN_IMPORT(cudnnCreate, Function<cudnnContext**>);
  FUMO_CUDNN_IMPORT(cudnnDestroy, Function<cudnnContext*>);
  FUMO_CUDNN_IMPORT(cudnnSetStream, Function<cudnnContext*, CUstream_st*>);
  FUMO_CUDNN_IMPORT(cudnnBackendCreateDescriptor, Function<Kind, void**>);
  FUMO_CUDNN_IMPORT(cudnnBackendDestroyDescriptor, Function<void*>);
  FUMO_CUDNN_IMPORT(cudnnBackendFinalize, Function<void*>);
  FUMO_CUDNN_IMPORT(cudnnBackendSetAttribute, Function<void*, Attribute, Type, std::int64_t, const void*>);
  FUMO_CUDNN_IMPORT(cudnnBackendGetAttribute, Function<void*, Attribute, Type, std::int64_t, std::int64_t*, void*>);
  FUMO_CUDNN_IMPORT(cudnnBackendExecute, Function<cudnnContext*, void*, void*>);
#undef FUMO_CUDNN_IMPORT
  const char* (*cudnnGetErrorString)(Status) = library.function<const char* (*)(Status)>("cudnnGetErrorString");
  void (*cudnnGetLastErrorString)(char*, std::size_t) =
      library.function<void (*)(char*, std::size_t)>("cudnnGetLastErrorString");
};

/// Loads the library at first use. Throws a cuDNN error where it cannot.
const Api& api();

/// Owns one of the graph API's objects, which is given attributes, then finalised, and then may be asked for others.
class Descriptor {
 public:
  explicit Descriptor(Kind kind);
  Descriptor(Descriptor&& other) noexcept : kind_(other.kind_), handle_(other.handle_) { other.handle_ = nullptr; }
  Descriptor& operator=(Descriptor&&) = delete;
  ~Descriptor();

  void set_all(Attribute name, Type type, std::int64_t count, const void* values);
  template <class T>
  void set(Attribute name, Type type, const T& value) {
    set_all(name, type, 1, &value);
  }
  void link(Attribute name, const Descriptor& other) { set(name, Type::Descriptor, other.handle_); }
  [[nodiscard]] Status try_to_finalize() { return api().cudnnBackendFinalize(handle_); }
  void finalize();

  /// Writes at most `room` values, and tells how many there are.
  std::int64_t get_all(Attribute name, Type type, std::int64_t room, void* values) const;
  [[nodiscard]] std::int64_t integer(Attribute name) const;
  /// At most `count` descriptors of `kind`.
  [[nodiscard]] std::vector<Descriptor> descriptors(Attribute name, Kind kind, std::int64_t count) const;

  [[nodiscard]] void* handle() const { return handle_; }

 private:
  void require(Status status, const char* call, Attribute name) const;

  Kind kind_;
  void* handle_ = nullptr;
};

}  // namespace fumo::cuda::cudnn
