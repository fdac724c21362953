#include "runtime/cpu/interpreter.hpp"

#include <cstring>
#include <numeric>

#include "engine/error.hpp"

namespace fumo::cpu {
namespace {

/// Starting a step takes about as long as gathering this many elements.
constexpr double kStepCost = 16;

constexpr auto kContiguous = [] {
  std::array<std::int64_t, kBlockPoints> positions{};
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}();

Dims extents_of(const Kernel& kernel, Arguments arguments) {
  Dims extents;
  for (const Arg& extent : kernel.extents) extents.push_back(extent.get(arguments));
  return extents;
}

std::vector<std::int64_t> all_strides(const Kernel& kernel, Arguments arguments) {
  std::vector<std::int64_t> strides;
  strides.reserve(kernel.accesses.size() * kernel.rank());
  for (const Access& access : kernel.accesses) {
    for (const Arg& stride : access.strides) strides.push_back(stride.get(arguments));
  }
  return strides;
}

/// Each thread keeps its slots between launches, so they stay in its cache.
Slot* scratch_slots(std::size_t count) {
  thread_local std::vector<Slot> slots;
  if (slots.size() < count) slots = std::vector<Slot>(count);
  return slots.data();
}

}  // namespace

/// One thread's share of a launch.
class Interpreter::Run {
 public:
  explicit Run(const Interpreter& launch)
      : launch_(launch),
        add_positions_(launch.loops_.primitive(Op::Add, DType::Int64, DType::Int64)),
        narrow_positions_(launch.loops_.primitive(Op::Cast, DType::Int64, DType::Int32)),
        lanes_(static_cast<int>(launch.kernel_.order.lanes.get(launch.arguments_))),
        coordinates_(launch.kernel_.rank()),
        values_(launch.program_.value_count) {
    check((lanes_ == 1 || lanes_ == kHostLanes) && launch.kernel_.order.run == 1, "a CPU reduction has a host order");
    std::size_t slot_count = launch.program_.slot_count + kSpareSlots;
    for (const auto& pass : launch.program_.passes) {
      for (const Step& reduce : pass.reduces) {
        totals_.resize(std::max<std::size_t>(totals_.size(), reduce.id + 1));
        totals_[reduce.id] = {slot_count, identity_of(static_cast<Op>(reduce.instr.data), reduce.instr.type)};
        slot_count += launch.outer_blocks_ ? lanes_ : 1;
      }
    }
    slots_ = scratch_slots(slot_count);
  }

  void run(std::int64_t begin, std::int64_t end) {
    run_steps(launch_.program_.once, {});
    while (begin < end) {
      const Block outer = launch_.outer_.place(begin, end, coordinates_.begin());
      for (const auto& pass : launch_.program_.passes) run_pass(pass, outer);
      run_steps(launch_.program_.last, outer);
      begin += outer.count;
    }
  }

 private:
  enum Spare : std::uint8_t { kPositions, kValues, kSpareSlots };

  /// A Reduce's lanes: a slot for each if blocks hold outer points, and otherwise one for all.
  struct Total {
    std::size_t slot = 0;
    Number identity;
  };

  /// The elements that an access reaches in a block.
  struct Place {
    std::int64_t first;
    const std::int64_t* positions;  ///< From `first`; null if they are repeated or contiguous.
    bool repeated;
  };

  void* spare(Spare which) { return &slots_[launch_.program_.slot_count + which]; }
  [[nodiscard]] const Moves& moves(DType type) const { return launch_.loops_.moves(type); }
  [[nodiscard]] const Folds& folds(const Step& reduce) const {
    return launch_.loops_.folds(static_cast<Op>(reduce.instr.data), reduce.instr.type);
  }

  void run_pass(const Program::Pass& pass, Block outer) {
    const std::int64_t chunk = launch_.kernel_.order.chunk.get(launch_.arguments_);
    const std::int64_t begin = coordinates_[0] * chunk;
    const std::int64_t end = chunk == 0 ? launch_.reduced_points_ : std::min(begin + chunk, launch_.reduced_points_);
    const auto used_lanes = static_cast<int>(std::min<std::int64_t>(lanes_, end - begin));
    run_steps(pass.before, outer);
    for (const Step& reduce : pass.reduces) start_total(reduce, used_lanes, outer.count);
    for (std::int64_t point = begin; point < end;) {
      const Block reduced = launch_.reduced_.place(point, end, coordinates_.begin());
      phase_ = static_cast<int>((point - begin) & (lanes_ - 1));
      run_steps(pass.body, launch_.outer_blocks_ ? outer : reduced);
      point += reduced.count;
    }
    for (const Step& reduce : pass.reduces) finish_total(reduce, used_lanes, outer.count);
  }

  void run_steps(const std::vector<Step>& steps, Block block) {
    for (const Step& step : steps) {
      Held& value = values_[step.id];
      switch (step.instr.op) {
        case Op::Literal: value = {&step.instr.data, true}; break;
        case Op::Param: value = {&launch_.arguments_[step.instr.data], true}; break;
        case Op::Index: value = index(step, block); break;
        case Op::Load: value = load(step, block); break;
        case Op::Store: store(step, block); break;
        case Op::Reduce: add_to_total(step, block.count); break;
        default: value = compute(step, values_.data(), &slots_[step.slot], block.count);
      }
    }
  }

  /// `value` with an element for each point.
  const void* spread(Held value, DType type, Spare room, std::int64_t count) {
    if (!value.repeated || count == 1) return value.data;
    moves(type).fill(spare(room), value.data, count);
    return spare(room);
  }

  [[nodiscard]] Place place_of_access(const Instr& instr, Block block) const {
    const int rank = coordinates_.size();
    const std::int64_t* strides = launch_.strides_of(instr.access);
    std::int64_t first = launch_.kernel_.accesses[instr.access].offset.get(launch_.arguments_) + instr.displacement;
    for (int axis = 0; axis < rank; ++axis) first += coordinates_[axis] * strides[axis];
    const Pattern& pattern = launch_.patterns_[instr.access];
    if (pattern.repeated) return {first, nullptr, true};
    if (pattern.offsets.empty()) return {first + block.from, nullptr, false};
    return {first, &pattern.offsets[block.from], false};
  }

  [[nodiscard]] static const std::int64_t* offsets_of(const Place& place) {
    return place.positions != nullptr ? place.positions : kContiguous.data();
  }

  /// A point that is masked off may have any position.
  static std::int64_t wrapping_sum(std::uint64_t a, std::uint64_t b) { return static_cast<std::int64_t>(a + b); }

  Place place_of(const Instr& instr, Block block) {
    const Place place = place_of_access(instr, block);
    const Held extra = values_[instr.in[1]];
    const auto* extras = static_cast<const std::int64_t*>(extra.data);
    if (extras == nullptr) return place;
    if (extra.repeated) return {wrapping_sum(place.first, *extras), place.positions, place.repeated};
    if (place.repeated) return {place.first, extras, false};
    auto* positions = static_cast<std::int64_t*>(spare(kPositions));
    add_positions_.with_repeated[0](positions, offsets_of(place), extras, nullptr, block.count);
    return {place.first, positions, false};
  }

  [[nodiscard]] void* address(const Instr& instr, std::int64_t position) const {
    const auto bytes = static_cast<std::uint64_t>(position) * size_of(instr.type);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): arguments hold addresses
    return reinterpret_cast<void*>(wrapping_sum(launch_.arguments_[instr.data], bytes));
  }

  Held index(const Step& step, Block block) {
    const Place place = place_of_access(step.instr, block);
    const std::int64_t count = place.repeated ? 1 : block.count;
    void* out = &slots_[step.slot];
    const bool is_narrow = step.instr.type == DType::Int32;
    void* wide = is_narrow ? spare(kPositions) : out;
    add_positions_.with_repeated[2](wide, offsets_of(place), &place.first, nullptr, count);
    if (is_narrow) narrow_positions_.with_repeated[0](out, wide, nullptr, nullptr, count);
    return {out, place.repeated};
  }

  struct Mask {
    bool any;
    const std::uint8_t* points;  ///< Null if all are on.
  };

  [[nodiscard]] Mask mask_of(const Instr& instr, std::int64_t count) const {
    const Held mask = values_[instr.in[0]];
    if (mask.data == nullptr) return {true, nullptr};
    const std::size_t length = mask.repeated ? 1 : count;
    if (std::memchr(mask.data, 0, length) == nullptr) return {true, nullptr};
    return {std::memchr(mask.data, 1, length) != nullptr, static_cast<const std::uint8_t*>(mask.data)};
  }

  Held load(const Step& step, Block block) {
    static constexpr std::int64_t kUnread = 0;
    const Mask mask = mask_of(step.instr, block.count);
    if (!mask.any) return {&kUnread, true};
    const Place place = place_of(step.instr, block);
    const void* first = address(step.instr, place.first);
    // In an update in place, the store of a complex number's first part may come before a read of its old value.
    if (place.repeated || (place.positions == nullptr && block.count == 1)) {
      return {std::memcpy(&slots_[step.slot], first, size_of(step.instr.type)), place.repeated};
    }
    if (place.positions == nullptr && mask.points == nullptr) return {first, false};
    const bool is_plain = mask.points == nullptr && values_[step.instr.in[1]].repeated;
    if (is_plain && launch_.patterns_[step.instr.access].alternate) {
      moves(step.instr.type)
          .split(&slots_[step.slot], address(step.instr, place.first + *place.positions), block.count);
    } else {
      moves(step.instr.type).gather(&slots_[step.slot], first, place.positions, mask.points, block.count);
    }
    return {&slots_[step.slot], false};
  }

  void store(const Step& step, Block block) {
    const Mask mask = mask_of(step.instr, block.count);
    if (!mask.any) return;
    const Place place = place_of(step.instr, block);
    const DType type = step.instr.type;
    const Held value = values_[step.instr.in[2]];
    void* first = address(step.instr, place.first);
    if (place.repeated) {
      // Every point that is on has the same value for this one place.
      std::int64_t point = 0;
      while (!value.repeated && mask.points != nullptr && mask.points[point] == 0) ++point;
      std::memmove(first, static_cast<const char*>(value.data) + point * size_of(type), size_of(type));
    } else if (value.repeated && place.positions == nullptr && mask.points == nullptr) {
      moves(type).fill(first, value.data, block.count);
    } else {
      moves(type).scatter(first, spread(value, type, kValues, block.count), place.positions, mask.points, block.count);
    }
  }

  void start_total(const Step& reduce, int used_lanes, std::int64_t outputs) {
    const Total& total = totals_[reduce.id];
    const auto fill = moves(reduce.instr.type).fill;
    if (!launch_.outer_blocks_) return fill(&slots_[total.slot], total.identity.bytes.data(), lanes_);
    for (int lane = 0; lane < used_lanes; ++lane)
      fill(&slots_[total.slot + lane], total.identity.bytes.data(), outputs);
  }

  void add_to_total(const Step& reduce, std::int64_t count) {
    Slot* lanes = &slots_[totals_[reduce.id].slot];
    const Held points = values_[reduce.instr.in[0]];
    if (launch_.outer_blocks_) {
      reduce.loops->with_repeated[points.repeated ? 2 : 0](lanes + phase_, lanes + phase_, points.data, nullptr, count);
    } else {
      folds(reduce).take(lanes, lanes_, phase_, spread(points, reduce.instr.type, kValues, count), count);
    }
  }

  /// Combining with a lane that took no point would change nothing.
  void finish_total(const Step& reduce, int used_lanes, std::int64_t outputs) {
    Slot* lanes = &slots_[totals_[reduce.id].slot];
    values_[reduce.id] = {lanes, !launch_.outer_blocks_};
    if (!launch_.outer_blocks_) return folds(reduce).finish(lanes, lanes_);
    for (int gap = 1; gap < used_lanes; gap *= 2) {
      for (int lane = 0; lane + gap < used_lanes; lane += 2 * gap) {
        reduce.loops->with_repeated[0](lanes + lane, lanes + lane, lanes + lane + gap, nullptr, outputs);
      }
    }
  }

  const Interpreter& launch_;
  const Variants& add_positions_;
  const Variants& narrow_positions_;
  int lanes_;
  int phase_ = 0;  ///< The lane of the current block's first reduced point.
  Dims coordinates_;
  std::vector<Held> values_;
  std::vector<Total> totals_;
  Slot* slots_;
};

Interpreter::Interpreter(const Kernel& lowered, const Program& program, Loops loops, Arguments arguments)
    : kernel_(lowered),
      program_(program),
      loops_(loops),
      arguments_(arguments),
      extents_(extents_of(lowered, arguments)),
      strides_(all_strides(lowered, arguments)),
      outer_points_(lowered.outer_points(arguments)),
      reduced_points_(lowered.reduced_points(arguments)),
      outer_blocks_(!lowered.reduces() ||
                    cost_per_point(outer_tiling(kBlockPoints)) < cost_per_point(reduced_tiling(kBlockPoints))),
      outer_(outer_tiling(outer_blocks_ ? kBlockPoints : 1)),
      reduced_(reduced_tiling(outer_blocks_ ? 1 : kBlockPoints)) {
  patterns_.reserve(lowered.accesses.size());
  for (std::size_t access = 0; access < lowered.accesses.size(); ++access) {
    patterns_.push_back((outer_blocks_ ? outer_ : reduced_).pattern(strides_of(access)));
  }
}

Tiling Interpreter::outer_tiling(std::int64_t limit) const {
  return {extents_, 0, kernel_.outer_rank, kernel_.chunked() ? 1 : 0, limit};
}

Tiling Interpreter::reduced_tiling(std::int64_t limit) const {
  return {extents_, kernel_.outer_rank, kernel_.rank(), kernel_.outer_rank, limit};
}

double Interpreter::cost_per_point(const Tiling& tiling) const {
  double cost = 0;
  for (const auto& pass : program_.passes) {
    for (const Step& step : pass.body) {
      cost += kStepCost / static_cast<double>(tiling.box_points());
      if (step.instr.access != kNoValue && tiling.scatters(strides_of(step.instr.access))) cost += 1;
    }
  }
  return cost;
}

void Interpreter::run(std::int64_t begin, std::int64_t end) const { Run(*this).run(begin, end); }

}  // namespace fumo::cpu
