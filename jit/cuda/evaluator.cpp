#include "jit/cuda/evaluator.hpp"

#include <algorithm>
#include <ranges>

#include "jit/cuda/expressions.hpp"

namespace fumo::jit {
namespace {

std::string guarded(const std::string& condition) { return condition.empty() ? "" : "if (" + condition + ") "; }

}  // namespace

std::string both(const std::string& a, const std::string& b) { return a.empty() || b.empty() ? a + b : a + " && " + b; }

void CudaWriter::append(const std::string& statement) {
  if (statement.starts_with('}')) --depth_;
  text_.append(2 * depth_, ' ').append(statement).push_back('\n');
  if (statement.ends_with('{')) ++depth_;
}

std::string CudaEvaluator::integer(const Arg& arg) {
  return arg.fixed ? std::to_string(arg.value) : std::format("Index(a{})", arg.value);
}

const std::string& CudaEvaluator::value(int id, std::size_t point) const {
  const auto& names = scope.values[id];
  return names[names.size() == 1 ? 0 : point];
}

std::vector<int> CudaEvaluator::missing(const std::vector<int>& roots) const {
  std::vector<bool> known;
  for (const auto& names : scope.values) known.push_back(!names.empty());
  return needed_by(kernel_, roots, known);
}

void CudaEvaluator::evaluate(const std::vector<int>& roots) {
  // Stores come last, so that no load has to wait behind one.
  const std::vector<int> order = missing(roots);
  for (const int id : order) {
    if (kernel_.code[id].op != Op::Store) emit(id);
  }
  for (const int id : order) {
    if (kernel_.code[id].op == Op::Store) emit_stores(id);
  }
}

void CudaEvaluator::hoist(const std::vector<int>& roots) {
  for (const int id : missing(roots)) {
    if ((dependence_.axes[id] & kernel_.reduced_axes()) == 0) emit(id);
  }
}

void CudaEvaluator::emit(int id) {
  const Instr& instr = kernel_.code[id];
  if (instr.op == Op::Load && is_vector(instr)) return emit_vector_load(id);
  const std::size_t count = (dependence_.axes[id] & scope.varying) == 0 ? 1 : scope.points.size();
  for (std::size_t point = 0; point < count; ++point) {
    const std::string name =
        count == 1 ? std::format("v{}{}", id, scope.tag) : std::format("v{}{}_{}", id, scope.tag, point);
    const bool shared = instr.op == Op::Load && wanted(instr, point).empty() && shares_a_vector(instr);
    writer_.line("const {} {} = {};", cuda_type(instr.type), name,
                 shared ? part_of_vector(instr, point, name) : expression(id, point));
    scope.values[id].push_back(name);
  }
}

std::string CudaEvaluator::expression(int id, std::size_t point) const {
  const Instr& instr = kernel_.code[id];
  switch (instr.op) {
    case Op::Literal: return cuda_constant(Number::from_bytes(instr.type, &instr.data));
    case Op::Param: return std::format("a{}", instr.data);
    case Op::Index: return position(kernel_.accesses[instr.access], point, cuda_type(instr.type));
    case Op::Load: {
      const std::string condition = wanted(instr, point);
      return condition.empty() ? element(instr, point) : std::format("{} ? {} : 0", condition, element(instr, point));
    }
    default: break;
  }
  std::array<std::string, 3> in;
  for (std::size_t i = 0; i < in.size(); ++i) in[i] = instr.in[i] == kNoValue ? "" : value(instr.in[i], point);
  return cuda_expression(instr.op, instr.type, kernel_.code[instr.in[0]].type, in);
}

std::string CudaEvaluator::product(int begin, int end) const {
  std::string text = "Index(1)";
  for (int axis = begin; axis < end; ++axis) text += " * " + extent(axis);
  return text;
}

void CudaEvaluator::unflatten(const std::string& number, const std::vector<CudaDigit>& digits) {
  std::string rest = std::format("Count({})", number);
  for (const auto& [name, limit] : digits | std::views::drop(1) | std::views::reverse) {
    writer_.line("const Index {} = {} % Count({});", name, rest, limit);
    writer_.line("const Count above_{} = {} / Count({});", name, rest, limit);
    rest = "above_" + name;
  }
  writer_.line("const Index {} = {};", digits[0].name, rest);
}

std::vector<CudaDigit> CudaEvaluator::name_axes(int begin, int end, const std::string& tag, CudaPoint& point) const {
  std::vector<CudaDigit> digits;
  for (int axis = begin; axis < end; ++axis) {
    point.coordinates[axis] = std::format("c{}{}", axis, tag);
    digits.push_back({point.coordinates[axis], extent(axis)});
  }
  return digits;
}

void CudaEvaluator::take_neighbours(const CudaPoint& first, const std::string& room, const std::string& step) {
  const int axis = kernel_.wide_axis();
  scope.points.assign(kernel_.width, first);
  for (int i = 1; i < kernel_.width; ++i) {
    CudaPoint& point = scope.points[i];
    point.coordinates[axis] = std::format("({} + {} * {})", first.coordinates[axis], i, step);
    point.strays = !kernel_.even;
    if (point.strays) point.exists = both(first.exists, std::format("{} * {} < {}", i, step, room));
  }
  scope.varying = axis_bit(axis);
  scope.is_vector = kernel_.width > 1 && step == "1";
}

/// Buffers are padded, so an aligned vector exists if any of its elements does.
void CudaEvaluator::emit_vector_load(int id) {
  const Instr& instr = kernel_.code[id];
  const std::string type = cuda_stored_type(instr.type);
  std::string any = wanted(instr, 0);
  for (std::size_t point = 1; instr.in[0] != kNoValue && point < scope.points.size(); ++point) {
    any = std::format("({}) || ({})", any, wanted(instr, point));
  }
  const std::string name = std::format("w{}{}", id, scope.tag);
  writer_.line("Four<{}> {}{{}};", type, name);
  writer_.line("{}{} = *reinterpret_cast<const Four<{}>*>(&{});", guarded(any), name, type, element(instr, 0));
  for (std::size_t point = 0; point < scope.points.size(); ++point) {
    scope.values[id].push_back(std::format("{}({}.at[{}])", cuda_type(instr.type), name, point));
  }
}

void CudaEvaluator::emit_stores(int id) {
  const Instr& instr = kernel_.code[id];
  const auto store_each = [&] {
    for (std::size_t point = 0; point < scope.points.size(); ++point) {
      writer_.line("{}{} = {};", guarded(both(scope.stores_if, wanted(instr, point))), element(instr, point),
                   value(instr.in[2], point));
    }
  };
  if (!is_vector(instr) || instr.in[0] != kNoValue) return store_each();
  const std::string& whole = scope.points.back().exists;
  const std::string type = cuda_stored_type(instr.type);
  const int stored = instr.in[2];
  writer_.line("{0}*reinterpret_cast<Four<{1}>*>(&{2}) = Four<{1}>{{{{{3}, {4}, {5}, {6}}}}};",
               guarded(both(scope.stores_if, whole)), type, element(instr, 0), value(stored, 0), value(stored, 1),
               value(stored, 2), value(stored, 3));
  if (whole == scope.points.front().exists) return;
  writer_.line("else {{");
  store_each();
  writer_.line("}}");
}

std::string CudaEvaluator::position(const Access& access, std::size_t point, const std::string& type) const {
  const auto term = [&](const Arg& arg) { return std::format("{}({}{})", type, arg.fixed ? "" : "a", arg.value); };
  std::string sum = term(access.offset);
  for (int axis = 0; axis < kernel_.rank(); ++axis) {
    const Arg& stride = access.strides[axis];
    if (stride.is(0)) continue;
    sum += std::format(" + {}{}", scope.points[point].coordinates[axis], stride.is(1) ? "" : " * " + term(stride));
  }
  return sum;
}

std::string CudaEvaluator::element(const Instr& instr, std::size_t point) const {
  std::string at = position(kernel_.accesses[instr.access], point, "Index");
  if (instr.displacement != 0) at += std::format(" + {}", instr.displacement);
  if (instr.in[1] != kNoValue) at += std::format(" + Index({})", value(instr.in[1], point));
  return std::format("a{}[{}]", instr.data, at);
}

std::string CudaEvaluator::wanted(const Instr& instr, std::size_t point) const {
  const CudaPoint& at = scope.points[point];
  return both(at.strays || instr.op == Op::Store ? at.exists : "",
              instr.in[0] == kNoValue ? "" : value(instr.in[0], point));
}

/// An unrolled axis reads neighbours with loads of their own. One load of a vector can serve them.
bool CudaEvaluator::shares_a_vector(const Instr& load) const {
  const Access& access = kernel_.accesses[load.access];
  const auto whole = [](const Arg& stride) { return stride.fixed && stride.value % kDeviceWidth == 0; };
  if (!access.offset.fixed || load.in[1] != kNoValue || !std::ranges::all_of(access.strides, whole)) return false;
  const auto vector_of = [&](const Instr& instr) {
    return (kernel_.accesses[instr.access].offset.value + instr.displacement) >> 2;
  };
  return 1 < std::ranges::count_if(kernel_.code, [&](const Instr& other) {
           return other.op == Op::Load && other.data == load.data && kernel_.accesses[other.access].offset.fixed &&
                  kernel_.accesses[other.access].strides == access.strides && vector_of(other) == vector_of(load);
         });
}

std::string CudaEvaluator::part_of_vector(const Instr& load, std::size_t point, const std::string& name) {
  Access start = kernel_.accesses[load.access];
  const std::int64_t place = (start.offset.value + load.displacement) & 3;
  start.offset.value += load.displacement - place;
  const std::string first = std::format("a{}[{}]", load.data, position(start, point, "Index"));
  const auto [vector, is_new] = scope.vectors.try_emplace(first, name + "_all");
  if (is_new) {
    writer_.line("const auto {} = *reinterpret_cast<const Four<{}>*>(&{});", vector->second,
                 cuda_stored_type(load.type), first);
  }
  return std::format("{}.at[{}]", vector->second, place);
}

bool CudaEvaluator::is_vector(const Instr& instr) const {
  return scope.is_vector && kernel_.accesses[instr.access].aligned && instr.in[1] == kNoValue &&
         instr.displacement == 0;
}

}  // namespace fumo::jit
