// The immediate path: one operation on a few elements, through the interpreter's loops and the same lowering.
#include <array>
#include <cstring>

#include "engine/error.hpp"
#include "jit/lowering.hpp"
#include "runtime/cpu/blas.hpp"
#include "runtime/cpu/program.hpp"
#include "runtime/cpu/routines/convolution.hpp"
#include "runtime/cpu/thread_pool.hpp"
#include "runtime/runtime.hpp"

namespace fumo {
namespace cpu {
namespace {

using Operands = std::span<const HostOperand>;

/// Loads operand `i` from argument `i`, and stores the result.
Kernel kernel_of(Op op, DType result, Operands operands) {
  Kernel kernel;
  kernel.extents = {Arg{kBlockPoints}};
  kernel.accesses = {Access{.offset = {}, .strides = {Arg{1}}}};
  Instr operation{.op = op, .type = result};
  for (int i = 0; i < std::ssize(operands); ++i) {
    kernel.code.push_back({.op = Op::Load, .type = operands[i].dtype, .access = 0, .data = i});
    operation.in.at(i) = i;
  }
  const auto id = static_cast<std::int32_t>(operands.size());
  kernel.code.push_back(operation);
  kernel.code.push_back({.op = Op::Store, .type = result, .in = {kNoValue, kNoValue, id}, .access = 0, .data = id});
  return kernel;
}

/// One operation on one set of dtypes, with all that it needs to run.
class Recipe {
 public:
  Recipe(const Kernel& lowered, Loops loops, Operands operands, DType result)
      : loops_(loops), program_(lowered, loops), values_(program_.value_count), result_(result) {
    // Constants are computed here, once, and keep a word each.
    constants_.reserve(program_.once.size());
    for (const Step& step : program_.once) {
      std::int64_t* word = &constants_.emplace_back(step.instr.data);
      values_[step.id] = step.instr.op == Op::Literal ? Held{word, true} : compute(step, values_.data(), word, 1);
    }
    find_direct_loop(lowered, operands);
  }

  [[nodiscard]] int slot_count() const { return program_.slot_count + 1; }

  void run(Operands operands, void* out, std::int64_t count, Slot* slots) {
    if (direct_ != nullptr) [[likely]] {
      const HostOperand& a = operands[order_[0]];
      const HostOperand& b = operands[order_[1]];
      const HostOperand& c = operands[order_[2]];
      const int repeated = (int{a.repeated} | int{b.repeated} << 1 | int{c.repeated} << 2) & direct_->operand_bits;
      if (repeated != direct_->operand_bits) [[likely]]
        return direct_->loops->with_repeated[repeated](out, a.data, b.data, c.data, count);
    }
    run_in_blocks(operands, out, count, slots);
  }

 private:
  /// Most operations are one primitive on their operands, which needs no block.
  void find_direct_loop(const Kernel& lowered, Operands operands) {
    const auto is_primitive = [](const Step& step) { return step.loops != nullptr; };
    const auto has_parts = [](const HostOperand& operand) { return is_complex(operand.dtype); };
    if (!program_.once.empty() || is_complex(result_) || std::ranges::any_of(operands, has_parts)) return;
    if (std::ranges::count_if(program_.last, is_primitive) != 1) return;
    direct_ = &*std::ranges::find_if(program_.last, is_primitive);
    for (int i = 0; i < info(direct_->instr.op).arity; ++i) {
      order_.at(i) = static_cast<std::uint8_t>(lowered.code[direct_->instr.in.at(i)].data);
    }
  }

  [[gnu::noinline]] void run_in_blocks(Operands operands, void* out, std::int64_t count, Slot* slots) {
    for (std::int64_t first = 0; first < count; first += kBlockPoints) {
      const std::int64_t points = std::min<std::int64_t>(kBlockPoints, count - first);
      for (const Step& step : program_.last) {
        Slot* slot = slots + step.slot;
        if (step.loops != nullptr) {
          values_[step.id] = compute(step, values_.data(), slot, points);
        } else if (step.instr.op == Op::Load) {
          values_[step.id] = load(step.instr, operands[step.instr.data], first, points, slot);
        } else {
          store(step.instr, static_cast<char*>(out) + first * size_of(result_), points, slot,
                slots + program_.slot_count);
        }
      }
    }
  }

  Held load(const Instr& instr, const HostOperand& operand, std::int64_t first, std::int64_t count, Slot* slot) const {
    const char* data = static_cast<const char*>(operand.data) + instr.displacement * size_of(instr.type);
    if (!operand.repeated) data += first * size_of(operand.dtype);
    if (!is_complex(operand.dtype)) return {data, operand.repeated};
    loops_.moves(instr.type).split(slot, data, operand.repeated ? 1 : count);
    return {slot, operand.repeated};
  }

  /// A complex result's real part waits in the spare slot for its imaginary part.
  void store(const Instr& instr, char* out, std::int64_t count, Slot* own, Slot* spare) const {
    const Moves& moves = loops_.moves(instr.type);
    const Held value = values_[instr.in[2]];
    const auto write = [&](void* to) {
      value.repeated ? moves.fill(to, value.data, count) : moves.scatter(to, value.data, nullptr, nullptr, count);
    };
    if (!is_complex(result_)) return write(out);
    if (instr.displacement == 0) return write(spare);
    if (value.repeated) write(own);
    moves.join(out, spare, value.repeated ? own : value.data, count);
  }

  const Step* direct_ = nullptr;
  std::array<std::uint8_t, 3> order_{};  ///< Which operand each of the direct loop's is.
  Loops loops_;
  Program program_;
  std::vector<Held> values_;
  std::vector<std::int64_t> constants_;
  DType result_;
};

class ImmediateLoops final : public HostLoops {
 public:
  explicit ImmediateLoops(Target target) : target_(target), loops_(host_loops()) {
    for (const Op combine : {Op::Add, Op::Mul, Op::Min, Op::Max}) {
      for (int type = 0; type < kRealTypeCount; ++type) {
        const Number identity = identity_of(combine, static_cast<DType>(type));
        identities_[static_cast<int>(combine)][type] = identity.as<std::int64_t>();
      }
    }
  }

  bool map(Op op, DType result, Operands operands, void* out, std::int64_t count) override {
    auto& entry = entries_[static_cast<int>(op)][static_cast<int>(operands[0].dtype)][static_cast<int>(result)];
    if (entry < kFirstRecipe) [[unlikely]] {
      if (entry == kUnseen) entry = learn(op, result, operands);
      if (entry == kDeclined) return false;
    }
    recipes_[entry - kFirstRecipe]->run(operands, out, count, slots_.data());
    return true;
  }

  void reduce(Op combine, const HostRows& rows, const Order& order, void* out) override {
    const DType real = info(rows.dtype).real;
    const int parts = is_complex(rows.dtype) ? 2 : 1;
    const auto fold = loops_.folds(combine, real).row;
    check(fold != nullptr && (parts == 1 || combine == Op::Add), "a reduction's operation suits its dtype");
    const std::int64_t* identity = &identities_[static_cast<int>(combine)][static_cast<int>(real)];
    for (std::int64_t row = 0; row < rows.outputs; ++row) {
      for (int part = 0; part < parts; ++part) {
        const char* first =
            static_cast<const char*>(rows.data) + (row * rows.row_stride * parts + part) * size_of(real);
        fold(static_cast<char*>(out) + (row * parts + part) * size_of(real), first, rows.step * parts, rows.length,
             order, identity);
      }
    }
  }

  void copy(void* to, const void* from, std::size_t bytes) override { parallel_copy(to, from, bytes); }

  bool call(const Call& call) override {
    if (target_ == Target::Cuda && (call.routine == Routine::MatMul || !host_routine_matches_gpu(call))) return false;
    if (call.routine == Routine::MatMul) {
      multiply_matrices(call);
    } else if (is_convolution(call.routine)) {
      convolve(call);
    } else {
      run_host_routine(call);
    }
    return true;
  }

 private:
  static constexpr std::uint16_t kUnseen = 0, kDeclined = 1, kFirstRecipe = 2;
  template <class T>
  using ByType = std::array<T, kDTypes.size()>;

  [[gnu::noinline]] std::uint16_t learn(Op op, DType result, Operands operands) {
    // Only a GPU has Clamp as a primitive, and Clip gives the same.
    const Kernel lowered = jit::lower(kernel_of(op == Op::Clamp ? Op::Clip : op, result, operands), target_);
    const auto calls_math = [](const Instr& instr) { return jit::is_math_call(instr.op, instr.type); };
    if (target_ == Target::Cuda && std::ranges::any_of(lowered.code, calls_math)) return kDeclined;
    auto recipe = std::make_unique<Recipe>(lowered, loops_, operands, result);
    if (recipe->slot_count() > std::ssize(slots_)) slots_ = std::vector<Slot>(recipe->slot_count());
    recipes_.push_back(std::move(recipe));
    return static_cast<std::uint16_t>(recipes_.size() - 1 + kFirstRecipe);
  }

  Target target_;
  Loops loops_;
  std::vector<std::unique_ptr<Recipe>> recipes_;
  std::vector<Slot> slots_;
  /// By operation, first operand's dtype and result's dtype, which together fix the other operands'.
  std::array<ByType<ByType<std::uint16_t>>, kOpCount> entries_{};
  std::array<ByType<std::int64_t>, kOpCount> identities_{};
};

}  // namespace
}  // namespace cpu

std::unique_ptr<HostLoops> make_host_loops(Target target) { return std::make_unique<cpu::ImmediateLoops>(target); }

}  // namespace fumo
