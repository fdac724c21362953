#include "jit/llvm_printer.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <ranges>

#include "jit/llvm/evaluator.hpp"
#include "jit/llvm/schedule.hpp"

namespace fumo::jit {
namespace {

using Body = std::function<void()>;

// A sweep jumps to another page with each row, where the CPU's own prefetcher has to start again.
constexpr int kRowsAhead = 2;

/// Writes the loops of a kernel around its instructions.
class LoopPrinter {
 public:
  explicit LoopPrinter(const Kernel& kernel)
      : kernel_(kernel),
        dependence_(kernel),
        schedule_(choose_schedule(kernel, dependence_)),
        code_(out_, kernel, dependence_, schedule_.vector_axis, schedule_.lanes),
        stores_(dependence_.final_stores) {
    for (int id = 0; id < std::ssize(kernel.code); ++id) {
      if (kernel.code[id].op == Op::Store) all_stores_.push_back(id);
    }
  }

  HostSource print() {
    code_.hoist(all_stores_, all_axes(kernel_.rank()));
    out_.loop({"%begin", "i64"}, {"%end", "i64"}, [&](const IrValue& task) {
      scoped([&] { run_task(task); });
      return add(task, 1);
    });
    code_.finish();
    return {out_.module("@kernel(ptr noalias %arguments, i64 %begin, i64 %end)"), schedule_.tasks};
  }

 private:
  IrValue add(const IrValue& a, std::int64_t b) { return out_.binary("add", a, ir_integer(b)); }
  IrValue extent(int axis) { return code_.integer(kernel_.extents[axis]); }
  IrValue& coordinate(int axis) { return code_.scope.coordinates[axis]; }
  IrValue& value(int id) { return code_.scope.values[id]; }

  void scoped(const Body& body) {
    const IrScope outer = code_.scope;
    body();
    code_.scope = outer;
  }

  /// Sets the coordinates of `axes`, the last fastest, from their joint number.
  void unflatten(IrValue number, const std::vector<int>& axes, const std::function<IrValue(int)>& count) {
    for (auto axis = axes.rbegin(); axis + 1 != axes.rend(); ++axis) {
      const IrValue limit = count(*axis);
      coordinate(*axis) = out_.binary("urem", number, limit);
      number = out_.binary("udiv", number, limit);
    }
    coordinate(axes.front()) = number;
  }

  void run_task(const IrValue& task) {
    const auto [tiled, tile] = schedule_.tasks;
    std::vector<int> axes;
    for (int axis = 0; axis < kernel_.outer_rank; ++axis) {
      if (axis != schedule_.fastest_axis) axes.push_back(axis);
    }
    axes.push_back(schedule_.fastest_axis);
    unflatten(task, axes, [&, tiled = tiled, tile = tile](int axis) {
      return axis == tiled ? out_.binary("udiv", add(extent(axis), tile - 1), ir_integer(tile)) : extent(axis);
    });
    find_reduced_range();
    if (schedule_.style == Schedule::Style::Rows) return run_row();

    tile_begin_ = out_.binary("mul", coordinate(tiled), ir_integer(tile));
    tile_end_ = out_.minimum(add(tile_begin_, tile), extent(tiled));
    code_.hoist(all_stores_, axis_bit(tiled) | kernel_.reduced_axes());
    if (schedule_.style == Schedule::Style::Columns) return run_columns();
    for_vectors(tile_begin_, tile_end_, [&] { run_outputs(); });
  }

  void find_reduced_range() {
    reduced_begin_ = ir_integer(0);
    reduced_end_ = ir_integer(1);
    for (int axis = kernel_.outer_rank; axis < kernel_.rank(); ++axis)
      reduced_end_ = out_.binary("mul", reduced_end_, extent(axis));
    if (!kernel_.chunked()) return;
    const IrValue chunk = code_.integer(kernel_.order.chunk);
    reduced_begin_ = out_.binary("mul", coordinate(0), chunk);
    reduced_end_ = out_.minimum(out_.binary("add", reduced_begin_, chunk), reduced_end_);
  }

  /// Runs `body` on each vector. If the kernel is small it gets two copies: one with no masks, for a whole vector that
  /// passes every range test, and one for the edges.
  void for_vectors(const IrValue& begin, const IrValue& end, const Body& body) {
    const int lanes = schedule_.lanes;
    const auto at = [&](const IrValue& start, const Body& work) {
      scoped([&] {
        coordinate(schedule_.vector_axis) = start;
        work();
      });
      return add(start, lanes);
    };
    const auto left = [&] { return out_.binary("sub", end, coordinate(schedule_.vector_axis)); };
    const auto run_edge = [&] {
      const IrValue count = out_.convert("trunc", out_.minimum(left(), ir_integer(lanes)), "i32");
      code_.scope.active = out_.compare("icmp slt", ir_lanes("i32", lanes, [](int i) { return i; }), count);
      body();
    };
    if (!schedule_.peels_tail) return out_.loop(begin, end, [&](const IrValue& start) { return at(start, run_edge); });

    std::vector<int> tests;
    at(begin, [&] { tests = code_.range_tests(); });
    if (tests.empty()) {
      const IrValue rest = out_.binary("and", out_.binary("sub", end, begin), ir_integer(lanes - 1));
      const IrValue whole_end = out_.binary("sub", end, rest);
      out_.loop(begin, whole_end, [&](const IrValue& start) { return at(start, body); });
      return out_.when(out_.compare("icmp ne", rest, ir_integer(0)), [&] { at(whole_end, run_edge); });
    }
    const auto run_interior = [&] {
      for (const int id : tests) value(id) = out_.splat({"true", "i1"}, code_.type_of(id).lanes);
      body();
    };
    const IrValue next = out_.reserve("i64", 1);
    const auto run_interior_stretch = [&](const IrValue& start) {
      const IrValue whole = out_.binary("and", code_.points_holding(tests, left()), ir_integer(-lanes));
      const IrValue stop = out_.binary("add", start, whole);
      out_.loop(start, stop, [&](const IrValue& inner) { return at(inner, run_interior); });
      out_.store(stop, next);
    };
    out_.loop(begin, end, [&](const IrValue& start) {
      out_.store(add(start, lanes), next);
      at(start, [&] {
        const IrValue whole = out_.compare("icmp sge", left(), ir_integer(lanes));
        out_.when(
            out_.binary("and", whole, code_.all_hold(tests)), [&] { run_interior_stretch(start); },
            [&] { scoped(run_edge); });
      });
      return out_.load(start, next);
    });
  }

  /// Calls `body(first, begin, end)` for each stretch of the last reduced axis; `first` numbers its first point.
  void for_stretches(const std::function<void(const IrValue&, const IrValue&, const IrValue&)>& body) {
    const int last = kernel_.rank() - 1;
    if (last == kernel_.outer_rank) return body(reduced_begin_, reduced_begin_, reduced_end_);
    std::vector<int> axes;
    for (int axis = kernel_.outer_rank; axis <= last; ++axis) axes.push_back(axis);
    out_.loop(reduced_begin_, reduced_end_, [&](const IrValue& first) {
      IrValue length;
      scoped([&] {
        unflatten(first, axes, [&](int axis) { return extent(axis); });
        const IrValue begin = coordinate(last);
        length = out_.minimum(out_.binary("sub", extent(last), begin), out_.binary("sub", reduced_end_, first));
        body(first, begin, out_.binary("add", begin, length));
      });
      return out_.binary("add", first, length);
    });
  }

  void for_reduced_points(const Body& body) {
    for_stretches([&](const IrValue&, const IrValue& begin, const IrValue& end) {
      out_.loop(begin, end, [&](const IrValue& at) {
        scoped([&] {
          coordinate(kernel_.rank() - 1) = at;
          body();
        });
        return add(at, 1);
      });
    });
  }

  [[nodiscard]] std::vector<int> reductions_of(const std::vector<int>& pass) const {
    std::vector<int> reductions = pass;
    std::erase_if(reductions, [&](int id) { return kernel_.code[id].op != Op::Reduce; });
    return reductions;
  }

  /// What a pass computes at each point: its stores, and its reductions' operands.
  [[nodiscard]] std::vector<int> work_of(std::vector<int> pass) const {
    for (int& id : pass) id = kernel_.code[id].op == Op::Reduce ? kernel_.code[id].in[0] : id;
    return pass;
  }

  [[nodiscard]] IrValue vector_of(int id) const { return {"", ir_element(kernel_.code[id].type), schedule_.lanes}; }
  /// A row's totals have the lanes of its order, however many points it takes at once.
  [[nodiscard]] int total_lanes() const {
    return schedule_.style == Schedule::Style::Rows ? kHostLanes : schedule_.lanes;
  }
  [[nodiscard]] IrValue total_of(int id) const { return {"", ir_element(kernel_.code[id].type), total_lanes()}; }
  [[nodiscard]] std::string in_memory(int id) const {
    return kernel_.code[id].type == DType::Bit ? "i8" : ir_element(kernel_.code[id].type);
  }

  IrValue identity(int id) {
    const Instr& instr = kernel_.code[id];
    return out_.splat(ir_constant(identity_of(static_cast<Op>(instr.data), instr.type)), total_lanes());
  }

  /// Gives each reduction of the pass one vector to accumulate in.
  std::map<int, IrValue> start_totals(const std::vector<int>& pass) {
    std::map<int, IrValue> totals;
    for (const int id : reductions_of(pass)) {
      totals[id] = out_.reserve(in_memory(id), total_lanes());
      out_.store(identity(id), totals[id]);
    }
    return totals;
  }

  [[nodiscard]] IrValue operand_of(int id) { return value(kernel_.code[id].in[0]); }

  void accumulate(int id, const IrValue& total, const IrValue& point, const IrValue& active = {}) {
    const IrValue before = out_.load(total_of(id), total);
    const IrValue after = code_.combine(id, before, point);
    out_.store(active ? out_.select(active, after, before) : after, total);
  }

  void run_outputs() {
    for (const auto& pass : dependence_.passes) {
      const auto totals = start_totals(pass);
      code_.hoist(work_of(pass), kernel_.reduced_axes());
      for_reduced_points([&] {
        code_.evaluate(work_of(pass));
        for (const auto& [id, total] : totals) accumulate(id, total, operand_of(id));
      });
      for (const auto& [id, total] : totals) value(id) = out_.load(vector_of(id), total);
    }
    code_.evaluate(stores_);
  }

  void run_columns() {
    std::map<int, IrValue> tiles;
    std::vector<int> finished;
    const auto total_at = [&](int id) {
      return out_.offset(tiles[id], in_memory(id), out_.binary("sub", coordinate(schedule_.vector_axis), tile_begin_));
    };
    const auto for_tile = [&](const Body& body) {
      for_vectors(tile_begin_, tile_end_, [&] {
        for (const int id : finished) value(id) = out_.load(vector_of(id), total_at(id));
        body();
      });
    };
    for (const auto& pass : dependence_.passes) {
      const std::vector<int> reductions = reductions_of(pass);
      for (const int id : reductions) tiles[id] = out_.reserve(in_memory(id), schedule_.tasks.tile);
      for_tile([&] {
        for (const int id : reductions) out_.store(identity(id), total_at(id));
      });
      for_reduced_points([&] {
        code_.hoist(work_of(pass), axis_bit(schedule_.vector_axis));
        for_tile([&] {
          code_.prefetch(work_of(pass), kernel_.rank() - 1, kRowsAhead);
          code_.evaluate(work_of(pass));
          for (const int id : reductions) accumulate(id, total_at(id), operand_of(id));
        });
      });
      finished.insert(finished.end(), reductions.begin(), reductions.end());
    }
    for_tile([&] { code_.evaluate(stores_); });
  }

  void run_row() {
    // Rows of values that later passes need, kept on the stack while it lasts and computed again otherwise.
    std::map<int, IrValue> kept;
    std::int64_t room = kHostStackBytes * 3 / 4;
    for (std::size_t index = 0; index < dependence_.passes.size(); ++index) {
      std::map<int, IrValue> fresh;
      for (const int id : dependence_.carried[index]) {
        const std::int64_t count = kHostMaxRow + schedule_.lanes;
        const std::int64_t bytes = count * size_of(kernel_.code[id].type);
        if (is_free_to_repeat(id) || code_.type_of(id).lanes == 0 || bytes > room) continue;
        room -= bytes;
        fresh[id] = out_.reserve(in_memory(id), count);
      }
      run_row_pass(dependence_.passes[index], kept, fresh, index > 0 && index == busiest_later_pass());
      kept.merge(fresh);
    }
    code_.evaluate(stores_);
  }

  /// Only the first pass reads new memory, so the wait for it is hidden by asking for the next row during this one.
  [[nodiscard]] std::size_t busiest_later_pass() const {
    const auto size = [&](std::size_t pass) { return std::ranges::count(dependence_.stage, static_cast<int>(pass)); };
    return std::ranges::max(std::views::iota(1UZ, dependence_.passes.size()), {}, size);
  }

  /// One operation on contiguous loads costs less than a trip through the stack.
  [[nodiscard]] bool is_free_to_repeat(int id) const {
    const auto is_plain = [&](int in) {
      if (in == kNoValue || code_.type_of(in).lanes == 0) return true;
      const Instr& instr = kernel_.code[in];
      return instr.op == Op::Index ||
             (instr.op == Op::Load && instr.in[1] == kNoValue && kernel_.accesses[instr.access].strides.back().is(1));
    };
    const Instr& instr = kernel_.code[id];
    const auto vectors =
        std::ranges::count_if(instr.in, [&](int in) { return in != kNoValue && code_.type_of(in).lanes != 0; });
    if (instr.op == Op::Load || instr.op == Op::Index) return is_plain(id);
    return info(instr.op).cost <= Cost::Cheap && vectors == 1 && std::ranges::all_of(instr.in, is_plain);
  }

  void run_row_pass(const std::vector<int>& pass, const std::map<int, IrValue>& kept,
                    const std::map<int, IrValue>& fresh, bool fetches_next_row) {
    const auto totals = start_totals(pass);
    const auto witnesses = start_witnesses(totals);
    const auto rotate_all = [&](const IrValue& count) {
      rotate(totals, count);
      rotate(witnesses, count);
    };
    const bool has_stretches = kernel_.rank() > kernel_.outer_rank + 1;
    std::vector<int> work = work_of(pass);
    for (const auto& entry : fresh) work.push_back(entry.first);
    code_.hoist(work, kernel_.reduced_axes());
    for_stretches([&](const IrValue& first, const IrValue& begin, const IrValue& end) {
      code_.hoist(work, axis_bit(schedule_.vector_axis));
      const IrValue shift = out_.binary("sub", out_.binary("sub", first, reduced_begin_), begin);
      for_vectors(begin, end, [&] {
        const IrValue place = out_.binary("add", coordinate(schedule_.vector_axis), shift);
        if (fetches_next_row) code_.prefetch(work_of(dependence_.passes[0]), schedule_.fastest_axis, 1);
        for (const auto& [id, row] : kept) value(id) = out_.load(vector_of(id), out_.offset(row, in_memory(id), place));
        code_.evaluate(work);
        for (const auto& [id, row] : fresh) out_.store(value(id), out_.offset(row, in_memory(id), place));
        for (int lane = 0; lane < schedule_.lanes; lane += kHostLanes) {
          const auto part = [&](const IrValue& whole) {
            return whole.lanes <= kHostLanes ? whole : out_.shuffle(whole, kHostLanes, [&](int i) { return lane + i; });
          };
          for (const auto& [id, total] : totals) {
            if (witnesses.contains(id)) {
              accumulate_extreme(id, total, witnesses.at(id), part(operand_of(id)), part(code_.scope.active));
            } else {
              accumulate(id, total, part(operand_of(id)), part(code_.scope.active));
            }
          }
        }
      });
      // The next stretch starts at the vector's first lane, so the total whose turn it is must be there.
      if (has_stretches) rotate_all(out_.binary("sub", end, begin));
    });
    if (has_stretches) rotate_all(out_.binary("sub", reduced_begin_, reduced_end_));
    for (const auto& [id, total] : totals) {
      IrValue lanes = out_.load(total_of(id), total);
      if (witnesses.contains(id)) {
        const IrValue witness = out_.load(lanes, witnesses.at(id));
        lanes = out_.select(out_.compare("fcmp uno", witness, witness), witness, lanes);
      }
      value(id) = combine_lanes(id, lanes);
    }
  }

  /// Testing a float Min or Max for NaN at each step would make a long chain of dependent instructions. So it starts
  /// from an infinity, and a witness beside it stays NaN until the lane has met a number.
  std::map<int, IrValue> start_witnesses(const std::map<int, IrValue>& totals) {
    std::vector<int> extremes;
    for (const auto& [id, total] : totals) {
      const Instr& instr = kernel_.code[id];
      const auto combine = static_cast<Op>(instr.data);
      if (!is_float(instr.type) || (combine != Op::Min && combine != Op::Max)) continue;
      const double start = (combine == Op::Min ? 1 : -1) * std::numeric_limits<double>::infinity();
      out_.store(out_.splat(ir_constant(Number::from_double(instr.type, start)), kHostLanes), total);
      extremes.push_back(id);
    }
    return start_totals(extremes);
  }

  void accumulate_extreme(int id, const IrValue& total, const IrValue& witness, IrValue point, const IrValue& active) {
    if (active) point = out_.select(active, point, identity(id));
    const IrValue before = out_.load(total_of(id), total);
    const bool is_min = static_cast<Op>(kernel_.code[id].data) == Op::Min;
    out_.store(out_.select(out_.compare(is_min ? "fcmp olt" : "fcmp ogt", point, before), point, before), total);
    out_.store(out_.select(out_.compare("fcmp ord", point, point), point, out_.load(before, witness)), witness);
  }

  void rotate(const std::map<int, IrValue>& totals, const IrValue& count) {
    const IrValue lanes = out_.binary("and", count, ir_integer(kHostLanes - 1));
    for (const auto& [id, total] : totals) {
      const IrValue twice = out_.reserve(in_memory(id), std::int64_t{2} * kHostLanes);
      out_.store(out_.shuffle(out_.load(total_of(id), total), 2 * kHostLanes, [](int i) { return i % kHostLanes; }),
                 twice);
      out_.store(out_.load(total_of(id), out_.offset(twice, in_memory(id), lanes)), total);
    }
  }

  IrValue combine_lanes(int id, IrValue lanes) {
    while (lanes.lanes > 1) {
      const int half = lanes.lanes / 2;
      const IrValue lower = out_.shuffle(lanes, half, [](int i) { return 2 * i; });
      lanes = code_.combine(id, lower, out_.shuffle(lanes, half, [](int i) { return 2 * i + 1; }));
    }
    return out_.define({"", lanes.element}, std::format("extractelement {}, i32 0", lanes.typed()));
  }

  const Kernel& kernel_;
  Dependence dependence_;
  Schedule schedule_;
  IrWriter out_;
  IrEvaluator code_;
  std::vector<int> stores_;
  std::vector<int> all_stores_;
  IrValue tile_begin_, tile_end_;
  IrValue reduced_begin_, reduced_end_;
};

}  // namespace

std::int64_t HostTasks::count(const Kernel& kernel, Arguments arguments) const {
  const std::int64_t extent = kernel.extents[axis].get(arguments);
  return kernel.outer_points(arguments) / extent * ((extent + tile - 1) / tile);
}

HostSource print_llvm(const Kernel& lowered) { return LoopPrinter(lowered).print(); }

}  // namespace fumo::jit
