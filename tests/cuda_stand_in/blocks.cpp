#include "tests/cuda_stand_in/blocks.hpp"

#include <algorithm>
#include <array>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <span>

#include "tests/cuda_stand_in/gpu.hpp"

namespace stand_in {
namespace {

using boost::context::fiber;

constexpr unsigned kWarpSize = 32;
constexpr std::size_t kStackBytes = std::size_t{256} << 10;

enum class State : std::uint8_t { Ready, Waiting, Exited };

struct Thread {
  fiber other_side;  ///< The thread while it is suspended, and the scheduler while it runs.
  State state = State::Exited;
  Collective kind = Collective::Barrier;
  unsigned mask = 0;
  unsigned source = 0;
  Word value = 0;
  Word result = 0;

  void switch_sides() { other_side = std::move(other_side).resume(); }
  [[nodiscard]] bool waits_for_warp() const { return state == State::Waiting && kind != Collective::Barrier; }
};

using Warp = std::span<Thread>;

std::size_t count_of(Dim3 size) { return std::size_t{size.x} * size.y * size.z; }

Dim3 place_in(Dim3 size, std::size_t number) {
  return {static_cast<unsigned>(number % size.x), static_cast<unsigned>(number / size.x % size.y),
          static_cast<unsigned>(number / size.x / size.y)};
}

bool has_lane(unsigned mask, std::size_t lane) { return ((mask >> lane) & 1) != 0; }

Word result_for(const Thread& thread, Warp warp, unsigned lanes) {
  if (thread.kind == Collective::Shuffle) return has_lane(lanes, thread.source) ? warp[thread.source].value : kPoison;
  Word chosen = 0;
  for (std::size_t lane = 0; lane < warp.size(); ++lane) {
    const Word value = warp[lane].value;
    chosen |= Word{thread.kind == Collective::Ballot ? value != 0 : value == thread.value} << lane;
  }
  return chosen & lanes;
}

/// Ends the collective that `waiter` is in, if each lane that it names has arrived or exited.
bool try_to_finish(const Thread& waiter, Warp warp) {
  unsigned lanes = 0;
  for (std::size_t lane = 0; lane < warp.size(); ++lane) {
    const auto& other = warp[lane];
    if (!has_lane(waiter.mask, lane) || other.state == State::Exited) continue;
    if (!other.waits_for_warp() || other.mask != waiter.mask || other.kind != waiter.kind) return false;
    lanes |= 1U << lane;
  }
  for (std::size_t lane = 0; lane < warp.size(); ++lane) {
    if (!has_lane(lanes, lane)) continue;
    warp[lane].result = result_for(warp[lane], warp, lanes);
    warp[lane].state = State::Ready;
  }
  return true;
}

class Scheduler {
 public:
  /// Never destroyed, which would unwind fibers that belong to no thread.
  static Scheduler& instance() {
    static auto& scheduler = *new Scheduler;
    return scheduler;
  }

  void run_grid(const Entry& entry, Dim3 grid, Dim3 block, void* const* parameters) {
    entry_ = &entry;
    parameters_ = parameters;
    running_ = {{0, 0, 0}, {0, 0, 0}, block, grid, meet};
    *entry.running = &running_;
    for (std::size_t number = 0; number < count_of(grid); ++number) {
      running_.block = place_in(grid, number);
      std::fill(entry.shared_begin, entry.shared_end, static_cast<char>(kPoison));
      backwards_ = !backwards_;
      run_block(std::span(threads_).first(count_of(block)));
    }
  }

 private:
  static Word meet(Collective kind, unsigned mask, Word value, unsigned source) {
    auto& self = instance();
    const unsigned index = self.running_number_;
    require(kind == Collective::Barrier || has_lane(mask, index % kWarpSize), "a lane is missing from its own mask");
    auto& thread = self.threads_[index];
    thread.state = State::Waiting;
    thread.kind = kind;
    thread.mask = mask;
    thread.source = source;
    thread.value = value;
    thread.switch_sides();
    return thread.result;
  }

  /// A fiber serves its place in every block, so that it is made only once.
  fiber make_fiber(Thread& thread) {
    const auto serve = [this, &thread](fiber&& scheduler) -> fiber {
      thread.other_side = std::move(scheduler);
      for (;;) {
        entry_->run(parameters_);
        thread.state = State::Exited;
        thread.switch_sides();
      }
    };
    return {std::allocator_arg, boost::context::protected_fixedsize_stack(kStackBytes), serve};
  }

  [[nodiscard]] std::size_t in_order(std::size_t turn, std::size_t count) const {
    return backwards_ ? count - 1 - turn : turn;
  }

  void run_block(std::span<Thread> block) {
    for (auto& thread : block) {
      if (!thread.other_side) thread.other_side = make_fiber(thread);
      thread.state = State::Ready;
    }
    const std::size_t warps = (block.size() + kWarpSize - 1) / kWarpSize;
    do {
      for (std::size_t turn = 0; turn < warps; ++turn) {
        const auto rest = block.subspan(in_order(turn, warps) * kWarpSize);
        run_to_barrier(rest.first(std::min<std::size_t>(rest.size(), kWarpSize)));
      }
    } while (open_barrier(block));
  }

  void run_to_barrier(Warp warp) {
    for (bool progressed = true; progressed;) {
      for (std::size_t turn = 0; turn < warp.size(); ++turn) {
        auto& thread = warp[in_order(turn, warp.size())];
        if (thread.state != State::Ready) continue;
        running_number_ = static_cast<unsigned>(&thread - threads_.data());
        running_.thread = place_in(running_.block_size, running_number_);
        thread.switch_sides();
      }
      progressed = false;
      for (const auto& thread : warp) progressed |= thread.waits_for_warp() && try_to_finish(thread, warp);
    }
  }

  /// Whether any thread was waiting at it.
  static bool open_barrier(std::span<Thread> block) {
    Word votes = 0;
    bool waited = false;
    for (const auto& thread : block) {
      if (thread.state == State::Exited) continue;
      require(!thread.waits_for_warp(), "a lane waits for one that is at another collective");
      votes += thread.value;
      waited = true;
    }
    for (auto& thread : block) {
      if (thread.state == State::Exited) continue;
      thread.result = votes;
      thread.state = State::Ready;
    }
    return waited;
  }

  std::array<Thread, kMaxThreads> threads_;
  Running running_{};
  unsigned running_number_ = 0;  ///< Within its block.
  const Entry* entry_ = nullptr;
  void* const* parameters_ = nullptr;
  // Every other block runs its threads backwards, so that a missing barrier shows in one order or the other.
  bool backwards_ = false;
};

}  // namespace

void run_grid(const Entry& entry, Dim3 grid, Dim3 block, void* const* parameters) {
  Scheduler::instance().run_grid(entry, grid, block, parameters);
}

}  // namespace stand_in
