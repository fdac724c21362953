// A reduction gives each output `lanes` threads, which lie side by side. If it goes across, they lie a row of outputs
// apart, and each serves `width` neighbouring outputs.
#include <algorithm>

#include "jit/cuda/expressions.hpp"
#include "jit/cuda/loops.hpp"

namespace fumo::jit {
namespace {

// This many points of a short loop are loaded at once.
constexpr int kPointsInFlight = 8;
constexpr int kShortLoop = 40;
constexpr int kEarlyPoints = 24;

int outputs_per_thread(const Kernel& kernel) { return kernel.order.across ? kernel.width : 1; }

Arg lanes_of(const Kernel& kernel) { return kernel.relay == 0 ? kernel.order.lanes : Arg{kernel.relay}; }

class ReductionPrinter {
 public:
  ReductionPrinter(CudaWriter& out, const Kernel& kernel)
      : out_(out),
        kernel_(kernel),
        dependence_(kernel),
        code_(out, kernel, dependence_),
        outputs_(outputs_per_thread(kernel)) {}

  std::int64_t print() {
    out_.line("const unsigned lanes = {};", CudaEvaluator::integer(lanes_of(kernel_)));
    out_.line("const unsigned rows = {} / lanes;", kernel_.threads);
    out_.line("const unsigned stride = {};", kernel_.order.across ? "rows" : "1");
    out_.line("const Index lane = threadIdx.x / stride & (lanes - 1);");
    out_.line("const Index output = (Index(block) * rows + {}) * {};",
              kernel_.order.across ? "(threadIdx.x & (rows - 1))" : "threadIdx.x / lanes", outputs_);
    // A thread past the last output has to reach the barriers. It repeats the first in all but the stores, because a
    // total may become a gather's position.
    out_.line("const bool live = output < {};", code_.product(0, kernel_.outer_rank));
    outer_ = {std::vector<std::string>(kernel_.rank()), "", false};
    code_.scope.stores_if = "live";
    code_.unflatten("live ? output : 0", code_.name_axes(0, kernel_.outer_rank, "", outer_));
    out_.line("const Index length = {};", code_.product(kernel_.outer_rank, kernel_.rank()));
    const std::string chunk = CudaEvaluator::integer(kernel_.order.chunk);
    out_.line("const Index begin = {};", kernel_.chunked() ? "c0 * " + chunk : "0");
    out_.line("const Index end = {};",
              kernel_.chunked() ? std::format("lesser<Index>(begin + {}, length)", chunk) : "length");
    code_.scope.points = {outer_};
    if (outputs_ > 1) code_.take_neighbours(outer_, "");
    code_.evaluate(early_loads(false));
    for (std::size_t pass = 0; pass < dependence_.passes.size(); ++pass) print_pass(pass);
    code_.scope.stores_if = "live && lane == 0";
    code_.evaluate(dependence_.final_stores);
    return widest_total() * kernel_.threads * outputs_;
  }

 private:
  [[nodiscard]] std::int64_t widest_total() const {
    std::int64_t bytes = 1;
    for (const Instr& instr : kernel_.code) {
      if (instr.op == Op::Reduce) bytes = std::max<std::int64_t>(bytes, size_of(instr.type));
    }
    return bytes;
  }

  /// A few loads start ahead of the reductions, rather than wait for memory again after them.
  [[nodiscard]] std::vector<int> early_loads(bool per_point) const {
    std::vector<int> loads;
    for (int id = 0; id < std::ssize(kernel_.code); ++id) {
      const bool moves = (dependence_.axes[id] & kernel_.reduced_axes()) != 0;
      if (kernel_.code[id].op == Op::Load && dependence_.stage[id] == 0 && moves == per_point) loads.push_back(id);
    }
    const int points = outputs_ * (per_point ? kernel_.held * kernel_.order.run : 1);
    return points != 0 && std::ssize(loads) * points <= kEarlyPoints ? loads : std::vector<int>{};
  }

  void print_pass(std::size_t pass) {
    std::vector<int> work;
    std::vector<int> reductions;
    for (const int id : dependence_.passes[pass]) {
      const Instr& instr = kernel_.code[id];
      work.push_back(instr.op == Op::Reduce ? instr.in[0] : id);
      if (instr.op != Op::Reduce) continue;
      reductions.push_back(id);
      out_.line("auto v{} = repeated<{}>({});", id, outputs_,
                cuda_constant(identity_of(static_cast<Op>(instr.data), instr.type)));
    }
    const int points = kernel_.order.run * outputs_;
    std::vector<int> fresh = kernel_.held == 0 ? std::vector<int>{} : dependence_.carried[pass];
    std::erase_if(fresh, [&](int id) { return std::ranges::contains(held_, id); });
    for (const int id : pass == 0 && dependence_.passes.size() > 1 ? early_loads(true) : std::vector<int>{}) {
      if (!std::ranges::contains(fresh, id)) fresh.push_back(id);
      work.push_back(id);
    }
    for (const int id : fresh) out_.line("{} h{}[{}][{}];", cuda_type(kernel_.code[id].type), id, kernel_.held, points);
    code_.hoist(work);

    const CudaScope outside = code_.scope;
    open_turn(work);
    for (const int id : held_) {
      for (int i = 0; i < points; ++i) code_.scope.values[id].push_back(std::format("h{}[turn][{}]", id, i));
    }
    code_.evaluate(work);
    for (int i = 0; i < points; ++i) {
      for (const int id : fresh) out_.line("h{}[turn][{}] = {};", id, i, code_.value(id, i));
    }
    for (const int id : reductions) accumulate(id);
    out_.line("}}");
    code_.scope = outside;

    held_.append_range(fresh);
    for (const int id : reductions) combine(id);
  }

  /// Opens the loop over a lane's runs, and makes the run's points the scope.
  void open_turn(const std::vector<int>& work) {
    const int run = kernel_.order.run;
    CudaPoint first = outer_;
    if (kernel_.held != 0) {
      // With no branch in it, the compiler can start every load of the row at once.
      out_.line("#pragma unroll");
      out_.line("for (int turn = 0; turn < {}; ++turn) {{", kernel_.held);
      out_.line("const bool inside = begin + (turn * Index(lanes) + lane) * {} < end;", run);
      out_.line("const Index point = inside ? begin + (turn * Index(lanes) + lane) * {} : 0;", run);
      first.exists = "inside";
    } else {
      const auto size = std::ssize(needed_by(kernel_, work, std::vector<bool>(kernel_.code.size())));
      out_.line("#pragma unroll {}", size * outputs_ <= kShortLoop ? std::max(kPointsInFlight / run, 4) : 1);
      out_.line("for (Index point = begin + lane * {0}; point < end; point += Index(lanes) * {0}) {{", run);
    }
    code_.unflatten("point", code_.name_axes(kernel_.outer_rank, kernel_.rank(), "", first));
    if (run * outputs_ == kernel_.width) return code_.take_neighbours(first, "end - point");

    code_.scope.points.assign(run, first);
    code_.scope.varying = kernel_.reduced_axes();
    for (int i = 1; i < run; ++i) {
      CudaPoint& point = code_.scope.points[i];
      point.exists = both(first.exists, std::format("{} < end - point", i));
      // Counting on costs less than dividing again. A point past the end repeats the last.
      std::string carry = std::format("({} < end - point)", i);
      for (int axis = kernel_.rank() - 1; axis >= kernel_.outer_rank; --axis) {
        const std::string& name = point.coordinates[axis] = std::format("c{}_{}", axis, i);
        const std::string sum = std::format("{} + {}", code_.scope.points[i - 1].coordinates[axis], carry);
        carry = name + "_wraps";
        out_.line("const bool {} = {};", carry,
                  axis == kernel_.outer_rank ? "false" : sum + " == " + code_.extent(axis));
        out_.line("const Index {} = {} ? 0 : {};", name, carry, sum);
      }
    }
  }

  [[nodiscard]] std::string combination(int id, const std::string& a, const std::string& b) const {
    const Instr& instr = kernel_.code[id];
    return cuda_expression(static_cast<Op>(instr.data), instr.type, instr.type, {a, b, ""});
  }

  /// In a relay every thread adds its run to the total so far, and the total of the one whose turn it is counts.
  void accumulate(int id) {
    if (kernel_.relay != 0) {
      out_.line("#pragma unroll");
      out_.line("for (int runner = 0; runner * {} < end; ++runner) {{", kernel_.order.run);
    }
    for (std::size_t point = 0; point < code_.scope.points.size(); ++point) {
      const std::string total = std::format("v{}.at[{}]", id, point % outputs_);
      const std::string& exists = code_.scope.points[point].exists;
      out_.line("{}{} = {};", exists.empty() ? "" : "if (" + exists + ") ", total,
                combination(id, total, code_.value(kernel_.code[id].in[0], point)));
    }
    if (kernel_.relay == 0) return;
    out_.line("v{0} = from_thread(v{0}, threadIdx.x - lane + runner);", id);
    out_.line("}}");
  }

  void combine(int id) {
    if (kernel_.relay == 0) {
      out_.line("v{0} = combine_lanes(v{0}, lanes, stride, scratch, []({1} a, {1} b) -> {1} {{ return {2}; }});", id,
                cuda_type(kernel_.code[id].type), combination(id, "a", "b"));
    }
    for (int i = 0; i < outputs_; ++i) code_.scope.values[id].push_back(std::format("v{}.at[{}]", id, i));
  }

  CudaWriter& out_;
  const Kernel& kernel_;
  Dependence dependence_;
  CudaEvaluator code_;
  int outputs_;
  CudaPoint outer_;
  std::vector<int> held_;
};

}  // namespace

std::int64_t print_reduction(CudaWriter& out, const Kernel& kernel) { return ReductionPrinter(out, kernel).print(); }

std::int64_t reduction_blocks(const Kernel& kernel, Arguments arguments) {
  const std::int64_t outputs = kernel.outer_points(arguments) / outputs_per_thread(kernel);
  return parts_of(outputs * lanes_of(kernel).get(arguments), kernel.threads);
}

}  // namespace fumo::jit
