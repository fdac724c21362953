#include "engine/plan/emit.hpp"

#include <bit>
#include <map>
#include <ranges>

#include "engine/plan/kernel_draft.hpp"

namespace fumo {
namespace {

class Emitter {
 public:
  /// `in_tile` has the instruction that gives each value of the tile at a thread's own points.
  Emitter(const Group& group, const std::vector<Value>& values, KernelDraft& draft, bool narrow,
          std::map<int, int>& in_tile)
      : group_(group),
        values_(values),
        draft_(draft),
        narrow_(narrow),
        in_tile_(in_tile),
        masks_(group.masks.size(), kNoValue) {}

  void emit(const Item& item, bool stored, bool on_chip) {
    const Value& value = values_[item.value];
    const Point& point = group_.points[item.point];
    int result = kNoValue;
    if (item.role == Item::Role::Alias) {
      result = results_.at({item.value, item.operands[0]});
    } else if (item.role == Item::Role::Read) {
      if (const auto step = on_chip ? step_to(point.position, group_) : std::nullopt) {
        results_[{item.value, item.point}] = nearby(item.value, *step);
        return;
      }
      const bool always_there = point.mask == kNone || point.position.stays_below(value.size, group_.extents);
      result = access(Op::Load, value, {point.position}, always_there ? kNoValue : mask(point.mask));
    } else if (value.is(NodeKind::Put)) {
      put(item);
    } else {
      result = compute(item);
      if (item.role == Item::Role::Own && stored) access(Op::Store, value, {point.position}, kNoValue, result);
      if (item.role == Item::Role::Own) in_tile_[item.value] = result;
    }
    results_[{item.value, item.point}] = result;
  }

 private:
  /// A position as an affine part and the rest. Keeping them apart lets a gather of whole rows load them as rows.
  struct Address {
    Affine affine;
    int rest = kNoValue;
  };

  int operand(const Item& item, std::size_t index) {
    const Value& value = values_[item.value];
    return results_.at({value.operands[value.is(NodeKind::Reduce) ? 0 : index].source, item.operands[index]});
  }

  int nearby(int id, Step2d step) {
    const Value& value = values_[id];
    if (!in_tile_.contains(id)) in_tile_[id] = access(Op::Load, value, {own_position(group_)}, kNoValue);
    if (step == Step2d{}) return in_tile_[id];
    return draft_.add({Op::Nearby,
                       value.node.dtype,
                       {in_tile_[id], kNoValue, kNoValue},
                       kNoValue,
                       std::bit_cast<std::int64_t>(step)});
  }

  int compute(const Item& item) {
    const Value& value = values_[item.value];
    const DType type = value.node.dtype;
    switch (value.node.kind) {
      case NodeKind::Constant: return draft_.scalar(value.slot, type);
      case NodeKind::Iota: {
        const Affine& position = group_.points[item.operands[0]].position;
        const int index = draft_.index(position, type);
        addresses_[index] = {position};
        return index;
      }
      case NodeKind::Take:
        return access(Op::Load, values_[value.operands[1].source], address(operand(item, 0)),
                      mask(group_.points[item.point].mask));
      case NodeKind::Update:
        if (item.mask == group_.points[item.point].mask) return operand(item, 1);
        return draft_.add({Op::Select, type, {mask(item.mask), operand(item, 1), operand(item, 0)}});
      case NodeKind::Reduce: return reduce(item);
      default: return map(item);
    }
  }

  int map(const Item& item) {
    const FlushNode& node = values_[item.value].node;
    Instr instr{node.op, node.dtype};
    for (std::size_t i = 0; i < item.operands.size(); ++i) instr.in[i] = operand(item, i);
    if (node.op == Op::Copy) return instr.in[0];
    const int result = draft_.add(instr);
    if (node.op == Op::Add && (addresses_.contains(instr.in[0]) || addresses_.contains(instr.in[1]))) {
      Address sum = address(instr.in[0]);
      const Address other = address(instr.in[1]);
      sum.affine.add(other.affine, 1);
      const bool both = sum.rest != kNoValue && other.rest != kNoValue;
      sum.rest = both ? binary(Op::Add, node.dtype, sum.rest, other.rest) : std::max(sum.rest, other.rest);
      addresses_[result] = sum;
    }
    return result;
  }

  int reduce(const Item& item) {
    const FlushNode& node = values_[item.value].node;
    if (item.role == Item::Role::Own) {
      return draft_.add(
          {Op::Reduce, node.dtype, {operand(item, 0), kNoValue, kNoValue}, kNoValue, static_cast<int>(node.op)});
    }
    // Only a sum's identity can change a value: it turns -0.0 into 0.0.
    int result = operand(item, 0);
    if (node.op == Op::Add) result = binary(Op::Add, node.dtype, draft_.zero(node.dtype), result);
    for (std::size_t i = 1; i < item.operands.size(); ++i)
      result = binary(node.op, node.dtype, result, operand(item, i));
    return result;
  }

  void put(const Item& item) {
    const Value& value = values_[item.value];
    const int position = operand(item, 1);
    const bool skips = value.node.option != 0;
    const int wanted = skips ? binary(Op::Le, DType::Bit, draft_.zero(DType::Int64), position) : kNoValue;
    access(Op::Store, value, address(position), wanted, operand(item, 0));
  }

  int access(Op op, const Value& value, const Address& at, int wanted, int stored = kNoValue) {
    return draft_.access({op, value.node.dtype, {wanted, at.rest, stored}}, value.slot, at.affine);
  }

  [[nodiscard]] Address address(int position) const {
    const auto found = addresses_.find(position);
    return found == addresses_.end() ? Address{{}, position} : found->second;
  }

  int mask(int id) {
    if (id == kNone) return kNoValue;
    // A parent comes before its children.
    for (int next = 0; next <= id; ++next) {
      if (masks_[next] == kNoValue) masks_[next] = test(group_.masks[next]);
    }
    return masks_[id];
  }

  int test(const Mask& tested) {
    const auto unsigned_index = [&](const Affine& position) {
      const int index = draft_.index(position, narrow_ ? DType::Int32 : DType::Int64);
      return draft_.add({Op::Cast, narrow_ ? DType::UInt32 : DType::UInt64, {index, kNoValue, kNoValue}});
    };
    int result = tested.parent == kNone ? kNoValue : masks_[tested.parent];
    for (const auto& [coordinate, extent] : tested.ranges) {
      const int inside = binary(Op::Lt, DType::Bit, unsigned_index(coordinate), unsigned_index({extent, {}}));
      result = result == kNoValue ? inside : binary(Op::And, DType::Bit, result, inside);
    }
    return result;
  }

  int binary(Op op, DType type, int a, int b) { return draft_.add({op, type, {a, b, kNoValue}}); }

  const Group& group_;
  const std::vector<Value>& values_;
  KernelDraft& draft_;
  bool narrow_;
  std::map<int, int>& in_tile_;
  std::map<std::pair<int, int>, int> results_;
  std::map<int, Address> addresses_;
  std::vector<int> masks_;
};

}  // namespace

Step emit_kernel(const Run& run, const std::vector<Value>& values, const std::vector<bool>& stored, Target target,
                 bool narrow) {
  KernelDraft draft(run.groups.front());
  std::map<int, int> in_tile;
  for (const auto& [index, group] : std::views::enumerate(run.groups)) {
    Emitter emitter(group, values, draft, narrow, in_tile);
    for (const Item& item : std::views::reverse(group.items)) {
      emitter.emit(item, stored[item.value], !run.on_chip.empty() && run.on_chip[index].contains(item.value));
    }
  }
  return std::move(draft).finish(target, narrow, run.tile);
}

}  // namespace fumo
