// libcudnn.so: the graph API for one convolution, computed by its definition, with cuDNN's checks of the attributes.
//
// Its ranking starts with engines that Fumo must pass over. Each of those adds its own number to every result, so that
// taking one gives a wrong answer.
#include <cudnn_graph.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <map>
#include <memory>
#include <vector>

#include "engine/half.hpp"
#include "tests/cuda_stand_in/gpu.hpp"

struct cudnnContext {
  cudaStream_t stream = nullptr;
};

namespace {

using Integers = std::vector<std::int64_t>;

struct Object {
  cudnnBackendDescriptorType_t type{};
  bool finalized = false;
  /// Enumerations, addresses and whole factors too.
  std::map<int, Integers> values{};
  std::map<int, std::shared_ptr<const Object>> links{};

  [[nodiscard]] std::int64_t value(int name) const { return values.at(name).at(0); }
  [[nodiscard]] const Object& link(int name) const { return *links.at(name); }
};

Object& object_at(cudnnBackendDescriptor_t descriptor) { return *static_cast<Object*>(descriptor); }

struct Rule {
  cudnnBackendDescriptorType_t owner;
  int first, last;
  cudnnBackendAttributeType_t type;
};

// Every attribute that may be set, and must be.
// clang-format off
constexpr Rule kRules[] = {
  {CUDNN_BACKEND_TENSOR_DESCRIPTOR, CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, 0, CUDNN_TYPE_INT64},
  {CUDNN_BACKEND_TENSOR_DESCRIPTOR, CUDNN_ATTR_TENSOR_DATA_TYPE, 0, CUDNN_TYPE_DATA_TYPE},
  {CUDNN_BACKEND_TENSOR_DESCRIPTOR, CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_ATTR_TENSOR_STRIDES, CUDNN_TYPE_INT64},
  {CUDNN_BACKEND_TENSOR_DESCRIPTOR, CUDNN_ATTR_TENSOR_UNIQUE_ID, 0, CUDNN_TYPE_INT64},
  {CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR, CUDNN_ATTR_CONVOLUTION_COMP_TYPE, 0, CUDNN_TYPE_DATA_TYPE},
  {CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR, CUDNN_ATTR_CONVOLUTION_CONV_MODE, 0, CUDNN_TYPE_CONVOLUTION_MODE},
  {CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR, CUDNN_ATTR_CONVOLUTION_DILATIONS, CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS,
   CUDNN_TYPE_INT64},
  {CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA,
   CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA, CUDNN_TYPE_DOUBLE},
  {CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC,
   CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y, CUDNN_TYPE_BACKEND_DESCRIPTOR},
  {CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_ALPHA,
   CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_BETA, CUDNN_TYPE_DOUBLE},
  {CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC,
   CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY, CUDNN_TYPE_BACKEND_DESCRIPTOR},
  {CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_ALPHA,
   CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_BETA, CUDNN_TYPE_DOUBLE},
  {CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR,
   CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY,
   CUDNN_TYPE_BACKEND_DESCRIPTOR},
  {CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR, CUDNN_ATTR_OPERATIONGRAPH_HANDLE, 0, CUDNN_TYPE_HANDLE},
  {CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR, CUDNN_ATTR_OPERATIONGRAPH_OPS, 0, CUDNN_TYPE_BACKEND_DESCRIPTOR},
  {CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR, CUDNN_ATTR_ENGINEHEUR_MODE, 0, CUDNN_TYPE_HEUR_MODE},
  {CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR, CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, 0, CUDNN_TYPE_BACKEND_DESCRIPTOR},
  {CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR, CUDNN_ATTR_EXECUTION_PLAN_HANDLE, 0, CUDNN_TYPE_HANDLE},
  {CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR, CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, 0, CUDNN_TYPE_BACKEND_DESCRIPTOR},
  {CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR, CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, 0, CUDNN_TYPE_INT64},
  {CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR, CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, 0, CUDNN_TYPE_VOID_PTR},
  {CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR, CUDNN_ATTR_VARIANT_PACK_WORKSPACE, 0, CUDNN_TYPE_VOID_PTR},
};
// clang-format on

struct Engine {
  cudnnBackendNumericalNote_t note;
  std::int64_t workspace;
  cudnnStatus_t planning, running;
};

constexpr cudnnStatus_t kFine = CUDNN_STATUS_SUCCESS;
constexpr Engine kEngines[] = {
    {CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC, 0, kFine, kFine},
    {CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS, 0, kFine, kFine},
    {CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION, 0, kFine, kFine},
    {CUDNN_NUMERICAL_NOTE_FFT, std::int64_t{1} << 40, kFine, kFine},
    {CUDNN_NUMERICAL_NOTE_FFT, 0, CUDNN_STATUS_NOT_SUPPORTED_SHAPE, kFine},
    {CUDNN_NUMERICAL_NOTE_FFT, 0, kFine, CUDNN_STATUS_NOT_SUPPORTED},
    {CUDNN_NUMERICAL_NOTE_TENSOR_CORE, 4096, kFine, kFine},
    {CUDNN_NUMERICAL_NOTE_WINOGRAD, 2048, kFine, kFine},
    {CUDNN_NUMERICAL_NOTE_STRICT_NAN_PROP, 1024, kFine, kFine},
};
constexpr std::int64_t kFirstSoundEngine = 6, kFallbackEngine = 8;
/// No engine takes a longer stride, so that a test can make cuDNN fail.
constexpr std::int64_t kLongestStride = 20000;

/// An operation's attributes come in this order, after its alpha and beta.
enum Part { kConvolution, kFilters, kImages, kFeatures };

const Object& part_of(const Object& operation, Part part) { return *std::next(operation.links.begin(), part)->second; }

struct Data {
  Data(const Object& tensor, const Object& pack)
      : type(tensor.value(CUDNN_ATTR_TENSOR_DATA_TYPE)),
        shape(tensor.values.at(CUDNN_ATTR_TENSOR_DIMENSIONS)),
        strides(tensor.values.at(CUDNN_ATTR_TENSOR_STRIDES)) {
    const Integers& ids = pack.values.at(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS);
    const auto slot = std::ranges::find(ids, tensor.value(CUDNN_ATTR_TENSOR_UNIQUE_ID)) - ids.begin();
    const std::int64_t location = pack.values.at(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS).at(slot);
    address = reinterpret_cast<void*>(location);
    const int bytes = type == CUDNN_DATA_DOUBLE ? 8 : type == CUDNN_DATA_FLOAT ? 4 : 2;
    stand_in::require(location % tensor.value(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT) == 0, "cuDNN got a misaligned tensor");
    stand_in::require(stand_in::is_allocated(address, size() * bytes), "cuDNN got a tensor outside device memory");
  }

  [[nodiscard]] std::int64_t size() const { return shape[0] * strides[0]; }
  [[nodiscard]] std::int64_t coordinate(std::int64_t i, std::size_t axis) const {
    return i / strides[axis] % shape[axis];
  }
  [[nodiscard]] fumo::DType half() const { return type == CUDNN_DATA_HALF ? fumo::DType::HFloat : fumo::DType::BFloat; }

  [[nodiscard]] double load(std::int64_t i, bool tf32) const {
    if (type == CUDNN_DATA_DOUBLE) return static_cast<double*>(address)[i];
    if (type != CUDNN_DATA_FLOAT) return fumo::widen_half(half(), static_cast<std::uint16_t*>(address)[i]);
    return __builtin_bit_cast(float, static_cast<std::uint32_t*>(address)[i] & (tf32 ? ~0x1FFFU : ~0U));
  }
  void store(std::int64_t i, double value) const {
    if (type == CUDNN_DATA_DOUBLE) {
      static_cast<double*>(address)[i] = value;
    } else if (type == CUDNN_DATA_FLOAT) {
      static_cast<float*>(address)[i] = static_cast<float>(value);
    } else {
      static_cast<std::uint16_t*>(address)[i] = fumo::narrow_to_half(half(), static_cast<float>(value));
    }
  }

  std::int64_t type;
  Integers shape, strides;
  void* address;
};

/// `data` are the filters, images and features. Each product of two of them adds to the third.
void convolve(const Object& operation, const std::array<Data, 3>& data, std::int64_t engine) {
  const auto& [w, x, y] = data;
  const Integers& stride = part_of(operation, kConvolution).values.at(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES);
  const Integers& pad = part_of(operation, kConvolution).values.at(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS);
  const int output = operation.type == CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR         ? 2
                     : operation.type == CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR ? 1
                                                                                                      : 0;
  const int first = (output + 1) % 3;
  const int second = (output + 2) % 3;
  const bool tf32 = kEngines[engine].note == CUDNN_NUMERICAL_NOTE_TENSOR_CORE;
  std::vector<double> sums(data[output].size(), engine < kFirstSoundEngine ? static_cast<double>(engine + 1) : 0);
  for (std::int64_t feature = 0; feature < y.size(); ++feature) {
    for (std::int64_t tap = 0; tap < w.strides[1]; ++tap) {
      std::array at{y.coordinate(feature, 1) * w.strides[0] + tap, y.coordinate(feature, 0) * x.strides[0], feature};
      bool inside = true;
      for (std::size_t axis = 2; axis < x.shape.size(); ++axis) {
        const std::int64_t i = y.coordinate(feature, axis) * stride[axis - 2] + w.coordinate(tap, axis) - pad[axis - 2];
        inside = inside && i >= 0 && i < x.shape[axis];
        at[1] += i * x.strides[axis];
      }
      for (std::int64_t channel = 0; inside && channel < x.shape[1]; ++channel) {
        sums[at[output]] += data[first].load(at[first], tf32) * data[second].load(at[second], tf32);
        at[0] += w.strides[1];
        at[1] += x.strides[1];
      }
    }
  }
  for (std::int64_t i = 0; i < std::ssize(sums); ++i) data[output].store(i, sums[i]);
}

bool is_valid_operation(const Object& operation) {
  const Object& convolution = part_of(operation, kConvolution);
  const auto shape = [&](Part part) { return part_of(operation, part).values.at(CUDNN_ATTR_TENSOR_DIMENSIONS); };
  const Integers x = shape(kImages);
  const Integers w = shape(kFilters);
  const auto rank = static_cast<std::size_t>(convolution.value(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS));
  const Integers& pad = convolution.values.at(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS);
  const Integers& stride = convolution.values.at(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES);
  Integers y{x.at(0), w.at(0)};
  for (std::size_t i = 0; i < rank; ++i) y.push_back((x.at(i + 2) + 2 * pad.at(i) - w.at(i + 2)) / stride.at(i) + 1);
  const bool doubles = part_of(operation, kImages).value(CUDNN_ATTR_TENSOR_DATA_TYPE) == CUDNN_DATA_DOUBLE;
  return (rank == 2 || rank == 3) && x[1] == w[1] && y == shape(kFeatures) &&
         convolution.value(CUDNN_ATTR_CONVOLUTION_COMP_TYPE) == (doubles ? CUDNN_DATA_DOUBLE : CUDNN_DATA_FLOAT) &&
         convolution.value(CUDNN_ATTR_CONVOLUTION_CONV_MODE) == CUDNN_CROSS_CORRELATION &&
         convolution.values.at(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS) == pad &&
         convolution.values.at(CUDNN_ATTR_CONVOLUTION_DILATIONS) == Integers(rank, 1) &&
         operation.values.begin()->second[0] == 1 && operation.values.rbegin()->second[0] == 0;
}

const Object& engine_of_plan(const Object& plan) {
  return plan.link(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG).link(CUDNN_ATTR_ENGINECFG_ENGINE);
}
std::int64_t index_of(const Object& engine) { return engine.value(CUDNN_ATTR_ENGINE_GLOBAL_INDEX); }
const Object& operation_of(const Object& engine) {
  return engine.link(CUDNN_ATTR_ENGINE_OPERATION_GRAPH).link(CUDNN_ATTR_OPERATIONGRAPH_OPS);
}

cudnnStatus_t check_plan(const Object& plan) {
  const Object& engine = engine_of_plan(plan);
  const Object& convolution = part_of(operation_of(engine), kConvolution);
  const bool fits = std::ranges::max(convolution.values.at(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES)) <= kLongestStride;
  return fits ? kEngines[index_of(engine)].planning : CUDNN_STATUS_NOT_SUPPORTED_SHAPE;
}

std::vector<Object> ranking(const Object& heuristics) {
  const bool fallback = heuristics.value(CUDNN_ATTR_ENGINEHEUR_MODE) == CUDNN_HEUR_MODE_FALLBACK;
  std::vector<Object> configs;
  for (std::int64_t index = fallback ? kFallbackEngine : 0; index < kFallbackEngine + (fallback ? 1 : 0); ++index) {
    Object engine{CUDNN_BACKEND_ENGINE_DESCRIPTOR, true};
    engine.values[CUDNN_ATTR_ENGINE_GLOBAL_INDEX] = {index};
    engine.links[CUDNN_ATTR_ENGINE_OPERATION_GRAPH] = heuristics.links.at(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH);
    configs.push_back({CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, true});
    configs.back().links[CUDNN_ATTR_ENGINECFG_ENGINE] = std::make_shared<Object>(engine);
  }
  return configs;
}

cudnnStatus_t hand_over(const std::vector<Object>& objects, std::int64_t room, std::int64_t* count, void* results) {
  *count = room == 0 ? std::ssize(objects) : std::min(room, std::ssize(objects));
  for (std::int64_t i = 0; i < std::min(room, *count); ++i) {
    Object& target = object_at(static_cast<cudnnBackendDescriptor_t*>(results)[i]);
    if (target.type != objects[i].type) return CUDNN_STATUS_BAD_PARAM_DESCRIPTOR_TYPE;
    target = objects[i];
  }
  return kFine;
}

std::int64_t element_of(cudnnBackendAttributeType_t type, const void* elements, std::int64_t i) {
  switch (type) {
    case CUDNN_TYPE_FLOAT: return static_cast<std::int64_t>(static_cast<const float*>(elements)[i]);
    case CUDNN_TYPE_DOUBLE: return static_cast<std::int64_t>(static_cast<const double*>(elements)[i]);
    case CUDNN_TYPE_DATA_TYPE:
    case CUDNN_TYPE_CONVOLUTION_MODE:
    case CUDNN_TYPE_HEUR_MODE: return static_cast<const int*>(elements)[i];
    default: return static_cast<const std::int64_t*>(elements)[i];
  }
}

}  // namespace

const char* cudnnGetErrorString(cudnnStatus_t status) {
  return CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_NOT_SUPPORTED ? "CUDNN_STATUS_NOT_SUPPORTED"
                                                                     : "CUDNN_STATUS_BAD_PARAM";
}

void cudnnGetLastErrorString(char* message, std::size_t size) { std::snprintf(message, size, "the stand-in refused"); }

cudnnStatus_t cudnnGetProperty(libraryPropertyType type, int* value) {
  *value = type == MAJOR_VERSION ? CUDNN_MAJOR : 0;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnCreate(cudnnHandle_t* handle) {
  if (!stand_in::has_context()) return CUDNN_STATUS_NOT_INITIALIZED;
  *handle = new cudnnContext;
  return kFine;
}

cudnnStatus_t cudnnDestroy(cudnnHandle_t handle) {
  delete handle;
  return kFine;
}

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return kFine;
}

cudnnStatus_t cudnnBackendCreateDescriptor(cudnnBackendDescriptorType_t type, cudnnBackendDescriptor_t* descriptor) {
  *descriptor = new Object{type};
  return kFine;
}

cudnnStatus_t cudnnBackendDestroyDescriptor(cudnnBackendDescriptor_t descriptor) {
  delete &object_at(descriptor);
  return kFine;
}

cudnnStatus_t cudnnBackendSetAttribute(cudnnBackendDescriptor_t descriptor, cudnnBackendAttributeName_t name,
                                       cudnnBackendAttributeType_t type, std::int64_t count, const void* elements) {
  Object& object = object_at(descriptor);
  const auto allows = [&](const Rule& rule) {
    return rule.owner == object.type && name >= rule.first && name <= std::max(rule.first, rule.last) &&
           rule.type == (type == CUDNN_TYPE_FLOAT ? CUDNN_TYPE_DOUBLE : type);
  };
  if (object.finalized || count < 1 || std::ranges::none_of(kRules, allows)) return CUDNN_STATUS_BAD_PARAM;
  if (type != CUDNN_TYPE_BACKEND_DESCRIPTOR) {
    for (std::int64_t i = 0; i < count; ++i) object.values[name].push_back(element_of(type, elements, i));
    return kFine;
  }
  const Object& other = object_at(*static_cast<const cudnnBackendDescriptor_t*>(elements));
  object.links[name] = std::make_shared<Object>(other);
  return other.finalized ? kFine : CUDNN_STATUS_BAD_PARAM_NOT_FINALIZED;
}

cudnnStatus_t cudnnBackendFinalize(cudnnBackendDescriptor_t descriptor) {
  Object& object = object_at(descriptor);
  std::size_t needed = 0;
  for (const Rule& rule : kRules) needed += rule.owner == object.type ? std::max(rule.last - rule.first, 0) + 1 : 0;
  if (object.values.size() + object.links.size() != needed) return CUDNN_STATUS_BAD_PARAM;
  if (object.links.size() > kFeatures && !is_valid_operation(object)) return CUDNN_STATUS_BAD_PARAM;
  const cudnnStatus_t status = object.type == CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR ? check_plan(object) : kFine;
  object.finalized = status == kFine;
  return status;
}

cudnnStatus_t cudnnBackendGetAttribute(cudnnBackendDescriptor_t descriptor, cudnnBackendAttributeName_t name,
                                       cudnnBackendAttributeType_t type, std::int64_t room, std::int64_t* count,
                                       void* results) {
  const Object& object = object_at(descriptor);
  if (!object.finalized) return CUDNN_STATUS_NOT_INITIALIZED;
  *count = 1;
  if (name == CUDNN_ATTR_ENGINEHEUR_RESULTS && type == CUDNN_TYPE_BACKEND_DESCRIPTOR) {
    return hand_over(ranking(object), room, count, results);
  }
  if (name == CUDNN_ATTR_ENGINECFG_ENGINE && type == CUDNN_TYPE_BACKEND_DESCRIPTOR) {
    return hand_over({object.link(name)}, room, count, results);
  }
  if (name == CUDNN_ATTR_ENGINE_NUMERICAL_NOTE && type == CUDNN_TYPE_NUMERICAL_NOTE) {
    *static_cast<cudnnBackendNumericalNote_t*>(results) = kEngines[index_of(object)].note;
  } else if (name == CUDNN_ATTR_ENGINE_GLOBAL_INDEX && type == CUDNN_TYPE_INT64) {
    *static_cast<std::int64_t*>(results) = index_of(object);
  } else if (name == CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE && type == CUDNN_TYPE_INT64) {
    *static_cast<std::int64_t*>(results) = kEngines[index_of(engine_of_plan(object))].workspace;
  } else {
    return CUDNN_STATUS_BAD_PARAM;
  }
  return kFine;
}

cudnnStatus_t cudnnBackendExecute(cudnnHandle_t handle, cudnnBackendDescriptor_t plan, cudnnBackendDescriptor_t pack) {
  const Object& addresses = object_at(pack);
  if (!stand_in::has_context() || handle->stream == nullptr) return CUDNN_STATUS_BAD_PARAM_STREAM_MISMATCH;
  if (!object_at(plan).finalized || !addresses.finalized) return CUDNN_STATUS_BAD_PARAM_NOT_FINALIZED;
  const Object& engine = engine_of_plan(object_at(plan));
  const std::int64_t index = index_of(engine);
  if (kEngines[index].running != kFine) return kEngines[index].running;
  const auto* workspace = reinterpret_cast<void*>(addresses.value(CUDNN_ATTR_VARIANT_PACK_WORKSPACE));
  if (kEngines[index].workspace > 0 && !stand_in::is_allocated(workspace, kEngines[index].workspace)) {
    return CUDNN_STATUS_BAD_PARAM_SIZE_INSUFFICIENT;
  }
  const Object& operation = operation_of(engine);
  const std::array data{Data(part_of(operation, kFilters), addresses), Data(part_of(operation, kImages), addresses),
                        Data(part_of(operation, kFeatures), addresses)};
  stand_in::enqueue({data[0].address, data[1].address, data[2].address}, [=] { convolve(operation, data, index); });
  return kFine;
}
