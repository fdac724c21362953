#include "runtime/cuda/cudnn_plan.hpp"

#include <array>

#include "engine/error.hpp"
#include "engine/log.hpp"
#include "engine/memory.hpp"
#include "engine/settings.hpp"

namespace fumo::cuda::cudnn {
namespace {

using neural::ConvolutionCall;

// Of the images, filters and features.
constexpr std::array<std::int64_t, 3> kTensorIds{'x', 'w', 'y'};

constexpr std::int64_t kNoRound = INT64_MAX;

struct OperationNames {
  Kind kind;
  Attribute alpha, beta, convolution, images, filters, features;
};

OperationNames names_for(Routine routine) {
  using enum Attribute;
  switch (routine) {
    case Routine::Convolve:
      return {Kind::Forward, ForwardAlpha, ForwardBeta, ForwardConvolution, ForwardX, ForwardW, ForwardY};
    case Routine::ConvolveToImages:
      return {Kind::BackwardData, BackwardDataAlpha, BackwardDataBeta, BackwardDataConvolution,
              BackwardDataDx,     BackwardDataW,     BackwardDataDy};
    default:
      return {Kind::BackwardFilter, BackwardFilterAlpha, BackwardFilterBeta, BackwardFilterConvolution,
              BackwardFilterX,      BackwardFilterDw,    BackwardFilterDy};
  }
}

DataType data_type_of(DType dtype) {
  switch (dtype) {
    case DType::HFloat: return DataType::Half;
    case DType::BFloat: return DataType::BFloat16;
    case DType::SFloat: return DataType::Float;
    case DType::DFloat: return DataType::Double;
    default: fail_internally("a convolution is of floats");
  }
}

void set_dims(Descriptor& descriptor, Attribute name, const Dims& values) {
  descriptor.set_all(name, Type::Int64, values.size(), values.begin());
}

/// Why the engine may not be used, or null.
const char* objection_to(const Descriptor& engine, const ConvolutionCall& call) {
  std::array<Note, 32> notes{};
  const auto count = engine.get_all(Attribute::EngineNotes, Type::Note, notes.size(), notes.data());
  for (std::int64_t i = 0; i < std::min<std::int64_t>(count, notes.size()); ++i) {
    if (notes[i] == Note::Nondeterministic) return "it is not deterministic";
    if (notes[i] == Note::DownConvertsInputs) return "it narrows its inputs";
    if (notes[i] == Note::ReducedPrecisionSums) return "it adds in reduced precision";
    if (notes[i] == Note::TensorCore && call.images.dtype == DType::SFloat && !call.allow_tf32) return "it uses TF32";
  }
  return nullptr;
}

std::string summary_of(const ConvolutionCall& call) {
  const char* method = call.routine == Routine::Convolve           ? "conv"
                       : call.routine == Routine::ConvolveToImages ? "conv_transpose"
                                                                   : "conv_grad_w";
  return std::format("{} of {} with images {}, filters {}, stride {} and pad {}", method, info(call.images.dtype).name,
                     to_string(call.images.shape), to_string(call.filters.shape), to_string(call.windows.stride),
                     to_string(call.windows.pad));
}

}  // namespace

Plan::Plan(cudnnContext* handle, const ConvolutionCall& call) : handle_(handle) {
  log(LogLevel::Debug, "choosing a cuDNN engine for {}", summary_of(call));
  const Descriptor& graph = describe(call);
  std::string refusal = "cuDNN offers none";
  // Each round raises the limit to the least workspace that the round before found too large.
  for (std::int64_t next = settings().cudnn_workspace; next != kNoRound;) {
    const std::int64_t limit = std::exchange(next, kNoRound);
    for (const HeuristicMode mode : {HeuristicMode::Instant, HeuristicMode::Fallback}) {
      for (Descriptor& config : rank_engines(graph, mode)) {
        const auto engines = config.descriptors(Attribute::ConfigEngine, Kind::Engine, 1);
        const std::int64_t index = engines.at(0).integer(Attribute::EngineIndex);
        if (const char* objection = objection_to(engines[0], call)) {
          refusal = objection;
        } else if (const Status built = adopt(config); built != Status::Success) {
          refusal = api().cause(built);
        } else if (workspace_bytes_ > limit) {
          next = std::min(next, workspace_bytes_);
          refusal = std::format("it needs {} bytes of workspace", workspace_bytes_);
        } else if (const Status ran = execute(call); is_unsupported(ran)) {
          refusal = api().cause(ran);
        } else {
          api().require(ran, "cudnnBackendExecute");
          log(LogLevel::Debug, "  took engine {}, with {} bytes of workspace", index, workspace_bytes_);
          parts_.push_back(std::move(config));
          return;
        }
        log(LogLevel::Debug, "  passed over engine {}: {}", index, refusal);
        plan_.reset();
      }
    }
  }
  fail(ErrorKind::Backend, Library::Cudnn,
       std::format("cuDNN has no engine for {}; the last refusal: {}", summary_of(call), refusal));
}

void Plan::run(const ConvolutionCall& call) const { api().require(execute(call), "cudnnBackendExecute"); }

const Descriptor& Plan::describe(const Tensor& tensor, std::int64_t id) {
  Descriptor& described = add(Kind::Tensor);
  described.set(Attribute::TensorDataType, Type::DataType, data_type_of(tensor.dtype));
  set_dims(described, Attribute::TensorShape, tensor.shape);
  set_dims(described, Attribute::TensorStrides, row_major_strides(tensor.shape));
  described.set(Attribute::TensorId, Type::Int64, id);
  described.set(Attribute::TensorAlignment, Type::Int64, kAlignment);
  described.finalize();
  return described;
}

const Descriptor& Plan::describe(const neural::Windows& windows, DType dtype) {
  Descriptor& described = add(Kind::Convolution);
  described.set(Attribute::ComputeType, Type::DataType, data_type_of(accumulator_of(dtype)));
  described.set(Attribute::ConvolutionMode, Type::ConvolutionMode, ConvolutionMode::CrossCorrelation);
  described.set(Attribute::SpatialRank, Type::Int64, std::int64_t{windows.rank()});
  set_dims(described, Attribute::PrePaddings, windows.pad);
  set_dims(described, Attribute::PostPaddings, windows.pad);
  set_dims(described, Attribute::Dilations, Dims(windows.rank(), 1));
  set_dims(described, Attribute::FilterStrides, windows.stride);
  described.finalize();
  return described;
}

const Descriptor& Plan::describe(const ConvolutionCall& call) {
  const OperationNames names = names_for(call.routine);
  Descriptor& operation = add(names.kind);
  operation.link(names.images, describe(call.images, kTensorIds[0]));
  operation.link(names.filters, describe(call.filters, kTensorIds[1]));
  operation.link(names.features, describe(call.features, kTensorIds[2]));
  operation.link(names.convolution, describe(call.windows, call.images.dtype));
  if (call.images.dtype == DType::DFloat) {
    operation.set(names.alpha, Type::Double, 1.0);
    operation.set(names.beta, Type::Double, 0.0);
  } else {
    operation.set(names.alpha, Type::Float, 1.0F);
    operation.set(names.beta, Type::Float, 0.0F);
  }
  operation.finalize();

  Descriptor& graph = add(Kind::Graph);
  graph.link(Attribute::GraphOperations, operation);
  graph.set(Attribute::GraphHandle, Type::Handle, handle_);
  graph.finalize();
  return graph;
}

std::vector<Descriptor> Plan::rank_engines(const Descriptor& graph, HeuristicMode mode) {
  Descriptor& heuristics = add(Kind::Heuristics);
  heuristics.link(Attribute::HeuristicGraph, graph);
  heuristics.set(Attribute::HeuristicMode, Type::HeuristicMode, mode);
  const Status status = heuristics.try_to_finalize();
  if (is_unsupported(status)) return {};
  api().require(status, "cudnnBackendFinalize of the heuristics");
  const std::int64_t count = heuristics.get_all(Attribute::HeuristicResults, Type::Descriptor, 0, nullptr);
  return heuristics.descriptors(Attribute::HeuristicResults, Kind::EngineConfig, count);
}

Status Plan::adopt(const Descriptor& config) {
  Descriptor& plan = plan_.emplace(Kind::Plan);
  plan.link(Attribute::PlanConfig, config);
  plan.set(Attribute::PlanHandle, Type::Handle, handle_);
  const Status status = plan.try_to_finalize();
  // The memory that happens to be free must not decide the engine, and with it the bits.
  if (status == Status::OutOfDeviceMemory) api().report(status, "cudnnBackendFinalize of a plan");
  if (status == Status::Success) workspace_bytes_ = plan.integer(Attribute::PlanWorkspace);
  return status;
}

Status Plan::execute(const ConvolutionCall& call) const {
  const Buffer workspace = workspace_bytes_ == 0 ? Buffer() : Buffer(Place::Device, workspace_bytes_);
  const std::array addresses{call.images.data, call.filters.data, call.features.data};
  Descriptor pack(Kind::VariantPack);
  pack.set_all(Attribute::PackPointers, Type::Pointer, addresses.size(), addresses.data());
  pack.set_all(Attribute::PackIds, Type::Int64, kTensorIds.size(), kTensorIds.data());
  pack.set(Attribute::PackWorkspace, Type::Pointer, workspace.data());
  pack.finalize();
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): `adopt` comes first
  return api().cudnnBackendExecute(handle_, plan_->handle(), pack.handle());
}

}  // namespace fumo::cuda::cudnn
