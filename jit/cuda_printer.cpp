#include "jit/cuda_printer.hpp"

#include <algorithm>

#include "jit/cuda/evaluator.hpp"
#include "jit/cuda/expressions.hpp"
#include "templates/templates.hpp"

namespace fumo::jit {
namespace {

// Loads of this many turns of a short loop are in flight at once.
constexpr int kTurnsInFlight = 8;
constexpr int kShortLoop = 40;

/// Writes the loops of a kernel around its instructions. A map gives each thread `width` neighbouring points. A
/// reduction gives each output `lanes` threads, which lie side by side, or a row of outputs apart if it goes across.
class CudaLoopPrinter {
 public:
  explicit CudaLoopPrinter(const Kernel& kernel)
      : kernel_(kernel), dependence_(kernel), code_(out_, kernel, dependence_) {}

  std::string print(const std::string& name) {
    const auto [fields, parameters, values] = describe_arguments();
    out_.line("using Index = {};", kernel_.narrow ? "i32" : "i64");
    out_.line("using Count = {};", kernel_.narrow ? "u32" : "u64");
    out_.line("struct Arguments {{ {}}};", fields);
    // Only a function's parameters can tell the compiler that buffers are apart.
    out_.line("static __device__ __forceinline__ void run({}) {{", parameters);
    if (kernel_.reduces()) {
      print_reduction();
    } else {
      print_map();
    }
    out_.line("}}");
    out_.line("extern \"C\" __global__ void __launch_bounds__({}) {}(Arguments a) {{ run({}); }}", kernel_.threads,
              name, values);
    return std::format("{}{}\n{}", std::string(template_text("kernel_prelude.cu")).append(cuda_helpers(kernel_)),
                       kernel_.reduces() ? template_text("kernel_reduce.cu") : "", out_.text());
  }

 private:
  [[nodiscard]] std::array<std::string, 3> describe_arguments() const {
    std::vector<const Instr*> users(kernel_.argument_count);
    for (const Instr& instr : kernel_.code) {
      if (instr.op == Op::Param || instr.op == Op::Load || instr.op == Op::Store) users[instr.data] = &instr;
    }
    std::array<std::string, 3> lists;
    for (int word = 0; word < kernel_.argument_count; ++word) {
      const Instr* user = users[word];
      const bool scalar = user != nullptr && user->op == Op::Param;
      const bool pointer = user != nullptr && !scalar;
      std::string type = user == nullptr ? "i64" : cuda_stored_type(user->type);
      if (pointer) type = std::format("{}{}*", user->op == Op::Load ? "const " : "", type);
      const char* comma = word == 0 ? "" : ", ";
      lists[0] += std::format("{} a{}; ", scalar ? "Word<" + type + ">" : type, word);
      lists[1] += std::format("{}{}{} a{}", comma, type, pointer ? " __restrict__" : "", word);
      lists[2] += std::format("{}a.a{}{}", comma, word, scalar ? ".value" : "");
    }
    return lists;
  }

  [[nodiscard]] std::string extent(int axis) const { return CudaEvaluator::integer(kernel_.extents[axis]); }

  [[nodiscard]] std::string product(int begin, int end) const {
    std::string text = "Index(1)";
    for (int axis = begin; axis < end; ++axis) text += " * " + extent(axis);
    return text;
  }

  /// Defines the coordinates `begin...end`, with `tag` in their names, from their joint number. `last` replaces
  /// the last extent.
  void unflatten(const std::string& number, int begin, int end, const std::string& last, const std::string& tag,
                 CudaPoint& point) {
    std::string rest = std::format("Count({})", number);
    for (int axis = end - 1; axis >= begin; --axis) {
      point.coordinates[axis] = std::format("c{}{}", axis, tag);
      if (axis == begin) {
        out_.line("const Index {} = {};", point.coordinates[axis], rest);
        break;
      }
      const std::string limit = axis == end - 1 ? last : extent(axis);
      out_.line("const Index {} = {} % Count({});", point.coordinates[axis], rest, limit);
      out_.line("const Count q{}{} = {} / Count({});", axis, tag, rest, limit);
      rest = std::format("q{}{}", axis, tag);
    }
  }

  /// Makes the scope `width` neighbours along the last axis from `first`. `room` is how many of them exist, if
  /// that may be too few.
  void take_neighbours(const CudaPoint& first, const std::string& room) {
    code_.scope.points.assign(kernel_.width, first);
    for (int i = 1; i < kernel_.width; ++i) {
      CudaPoint& point = code_.scope.points[i];
      point.coordinates.back() = std::format("({} + {})", first.coordinates.back(), i);
      point.strays = !kernel_.even;
      if (point.strays) point.exists = both(first.exists, std::format("{} < {}", i, room));
    }
    code_.scope.varying = axis_bit(kernel_.rank() - 1);
    code_.scope.is_vector = kernel_.width > 1;
  }

  void print_map() {
    const int last = kernel_.rank() - 1;
    out_.line("const Index columns = ({} + {}) / {};", extent(last), kernel_.width - 1, kernel_.width);
    out_.line("const Index thread = Index(blockIdx.x) * {} + threadIdx.x;", kernel_.threads);
    out_.line("if (thread >= {} * columns) return;", product(0, last));
    CudaPoint first{std::vector<std::string>(kernel_.rank()), "", false};
    unflatten("thread", 0, last + 1, "columns", "", first);
    out_.line("const Index start = {} * {};", first.coordinates.back(), kernel_.width);
    first.coordinates.back() = "start";
    take_neighbours(first, extent(last) + " - start");
    code_.evaluate(dependence_.final_stores);
  }

  void print_reduction() {
    const auto& order = kernel_.order;
    out_.line("const unsigned lanes = {};", CudaEvaluator::integer(order.lanes));
    out_.line("const unsigned rows = {} / lanes;", kernel_.threads);
    out_.line("const unsigned stride = {};", order.across ? "rows" : "1");
    out_.line("const Index lane = threadIdx.x / stride & (lanes - 1);");
    out_.line("const Index output = Index(blockIdx.x) * rows + {};",
              order.across ? "(threadIdx.x & (rows - 1))" : "threadIdx.x / lanes");
    // A thread past the last output repeats the first, because it has to reach the barriers.
    out_.line("const bool live = output < {};", product(0, kernel_.outer_rank));
    outer_ = {std::vector<std::string>(kernel_.rank()), "live", false};
    unflatten("live ? output : 0", 0, kernel_.outer_rank, extent(kernel_.outer_rank - 1), "", outer_);
    out_.line("const Index length = {};", product(kernel_.outer_rank, kernel_.rank()));
    const std::string chunk = CudaEvaluator::integer(order.chunk);
    out_.line("const Index begin = {};", kernel_.chunked() ? "c0 * " + chunk : "0");
    out_.line("const Index end = {};",
              kernel_.chunked() ? std::format("lesser<Index>(begin + {}, length)", chunk) : "length");
    code_.scope.points = {outer_};
    for (std::size_t pass = 0; pass < dependence_.passes.size(); ++pass) print_pass(pass);
    code_.scope.points[0].exists = "live && lane == 0";
    code_.evaluate(dependence_.final_stores);
  }

  void print_pass(std::size_t pass) {
    std::vector<int> work;
    std::vector<int> reductions;
    for (const int id : dependence_.passes[pass]) {
      const Instr& instr = kernel_.code[id];
      work.push_back(instr.op == Op::Reduce ? instr.in[0] : id);
      if (instr.op != Op::Reduce) continue;
      reductions.push_back(id);
      out_.line("{} v{} = {};", cuda_type(instr.type), id,
                cuda_constant(identity_of(static_cast<Op>(instr.data), instr.type)));
    }
    const std::vector<int> fresh = kernel_.held == 0 ? std::vector<int>{} : dependence_.carried[pass];
    for (const int id : fresh)
      out_.line("{} h{}[{}][{}];", cuda_type(kernel_.code[id].type), id, kernel_.held, kernel_.order.run);
    code_.hoist(work);

    const CudaScope outside = code_.scope;
    open_turn(work);
    for (const int id : held_) {
      for (int i = 0; i < kernel_.order.run; ++i) code_.scope.values[id].push_back(std::format("h{}[turn][{}]", id, i));
    }
    code_.evaluate(work);
    for (std::size_t i = 0; i < code_.scope.points.size(); ++i) {
      for (const int id : fresh) out_.line("h{}[turn][{}] = {};", id, i, code_.value(id, i));
      for (const int id : reductions) accumulate(id, i);
    }
    out_.line("}}");
    code_.scope = outside;

    held_.insert(held_.end(), fresh.begin(), fresh.end());
    for (const int id : reductions) {
      const std::string type = cuda_type(kernel_.code[id].type);
      out_.line("v{0} = combine_lanes<{1}>(v{0}, lanes, stride, []({2} a, {2} b) -> {2} {{ return {3}; }});", id,
                kernel_.threads, type, combination(id, "a", "b"));
      code_.scope.values[id] = {std::format("v{}", id)};
    }
  }

  /// Opens the loop over a lane's runs, and makes the run's points the scope.
  void open_turn(const std::vector<int>& work) {
    const int run = kernel_.order.run;
    CudaPoint first = outer_;
    if (kernel_.held != 0) {
      // With no branch in it, the compiler can start every load of the row at once.
      out_.line("#pragma unroll");
      out_.line("for (int turn = 0; turn < {}; ++turn) {{", kernel_.held);
      out_.line("const bool inside = (turn * Index(lanes) + lane) * {} < end;", run);
      out_.line("const Index point = inside ? (turn * Index(lanes) + lane) * {} : 0;", run);
      first.exists = "live && inside";
    } else {
      const auto size = std::ssize(needed_by(kernel_, work, std::vector<bool>(kernel_.code.size())));
      out_.line("#pragma unroll {}", size <= kShortLoop ? std::max(kTurnsInFlight / run, 4) : 1);
      out_.line("for (Index point = begin + lane * {0}; point < end; point += Index(lanes) * {0}) {{", run);
    }
    const int rank = kernel_.rank();
    unflatten("point", kernel_.outer_rank, rank, extent(rank - 1), "", first);
    if (run == kernel_.width) return take_neighbours(first, "end - point");

    code_.scope.points.assign(run, first);
    code_.scope.varying = kernel_.reduced_axes();
    for (int i = 1; i < run; ++i) {
      CudaPoint& point = code_.scope.points[i];
      point.exists = both(first.exists, std::format("{} < end - point", i));
      unflatten(std::format("{0} < end - point ? point + {0} : point", i), kernel_.outer_rank, rank, extent(rank - 1),
                std::format("_{}", i), point);
    }
  }

  [[nodiscard]] std::string combination(int id, const std::string& a, const std::string& b) const {
    const Instr& instr = kernel_.code[id];
    return cuda_expression(static_cast<Op>(instr.data), instr.type, instr.type, {a, b, ""});
  }

  void accumulate(int id, std::size_t point) {
    const std::string total = std::format("v{}", id);
    const std::string next = combination(id, total, code_.value(kernel_.code[id].in[0], point));
    const std::string& exists = code_.scope.points[point].exists;
    if (exists == outer_.exists) return out_.line("{} = {};", total, next);
    out_.line("if ({}) {} = {};", exists, total, next);
  }

  const Kernel& kernel_;
  Dependence dependence_;
  CudaWriter out_;
  CudaEvaluator code_;
  CudaPoint outer_;
  std::vector<int> held_;
};

}  // namespace

std::string print_cuda(const Kernel& lowered, const std::string& name) { return CudaLoopPrinter(lowered).print(name); }

std::int64_t cuda_block_count(const Kernel& kernel, Arguments arguments) {
  const std::int64_t outputs = kernel.outer_points(arguments);
  const std::int64_t last = kernel.extents[kernel.outer_rank - 1].get(arguments);
  const std::int64_t threads = kernel.reduces() ? outputs * kernel.order.lanes.get(arguments)
                                                : outputs / last * ((last + kernel.width - 1) / kernel.width);
  return (threads + kernel.threads - 1) / kernel.threads;
}

}  // namespace fumo::jit
