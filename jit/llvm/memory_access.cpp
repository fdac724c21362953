#include "jit/llvm/memory_access.hpp"

#include <optional>

namespace fumo::jit {
namespace {

// Up to this step, touching the whole stretch and shuffling beats a gather or scatter.
constexpr int kMaxShuffledStep = 4;

IrValue alignment() { return {"1", "i32"}; }

/// The step, if it is a constant for which the lanes lie in a short stretch.
std::optional<int> short_step(const IrAddress& address) {
  for (int step = -1; !address.extra && step <= kMaxShuffledStep; ++step) {
    if (step != 0 && address.step.name == std::to_string(step)) return step;
  }
  return std::nullopt;
}

IrValue lane_mask(IrWriter& writer, const IrAddress& address, int lanes) {
  return writer.splat(address.mask ? address.mask : IrValue{"true", "i1"}, lanes);
}

/// Moves each lane to its place in the stretch, with zeros between.
IrValue spread(IrWriter& writer, const IrValue& value, int step) {
  if (step == 1) return value;
  const int lanes = value.lanes;
  if (step == -1) return writer.shuffle(value, lanes, [&](int i) { return lanes - 1 - i; });
  return writer.shuffle(value, lanes * step, [&](int i) { return i % step == 0 ? i / step : lanes; });
}

IrValue stretch_start(IrWriter& writer, const IrAddress& address, const IrValue& like, int step) {
  const IrValue first = step > 0 ? address.start : writer.binary("sub", address.start, ir_integer(like.lanes - 1));
  return writer.offset(address.base, like.element, first);
}

IrValue lane_pointers(IrWriter& writer, const IrAddress& address, const IrValue& like) {
  IrValue positions = lane_steps(writer, address.step, like.lanes);
  if (address.extra) positions = writer.binary("add", positions, address.extra);
  return writer.offset(writer.offset(address.base, like.element, address.start), like.element, positions);
}

/// Evenly spaced lanes are moved one at a time, which beats the gather and scatter instructions of most CPUs.
IrValue lane_pointer(IrWriter& writer, const IrAddress& address, const IrValue& like, int lane) {
  const IrValue first = writer.offset(address.base, like.element, address.start);
  return writer.offset(first, like.element, writer.binary("mul", address.step, ir_integer(lane)));
}

IrValue load_each(IrWriter& writer, const IrValue& like, const IrAddress& address) {
  IrValue lanes{"poison", like.element, like.lanes};
  for (int lane = 0; lane < like.lanes; ++lane) {
    const IrValue one = writer.load({"", like.element}, lane_pointer(writer, address, like, lane));
    lanes = writer.define(like, std::format("insertelement {}, {}, i32 {}", lanes.typed(), one.typed(), lane));
  }
  return lanes;
}

void store_each(IrWriter& writer, const IrValue& value, const IrAddress& address) {
  for (int lane = 0; lane < value.lanes; ++lane) {
    const IrValue one =
        writer.define({"", value.element}, std::format("extractelement {}, i32 {}", value.typed(), lane));
    writer.store(one, lane_pointer(writer, address, value, lane));
  }
}

IrValue across_lanes(IrWriter& writer, std::string_view op, const IrValue& mask) {
  return mask.lanes == 0 ? mask
                         : writer.call({"", "i1"}, std::format("llvm.vector.reduce.{}.{}", op, mask.suffix()), {mask});
}

/// Masked accesses are slow on some CPUs, and hide from the prefetcher on others, so they are a last resort.
void by_mask(IrWriter& writer, const IrAddress& address, const std::function<void()>& all_on,
             const std::function<void()>& some_off) {
  if (!address.mask) return all_on();
  const IrValue& mask = address.mask;
  // With every lane off the address may be unmapped, which costs a masked access hundreds of cycles.
  writer.when(across_lanes(writer, "and", mask), all_on,
              [&] { writer.when(across_lanes(writer, "or", mask), some_off); });
}

void store_masked(IrWriter& writer, const IrValue& stretch, const IrValue& pointer, const IrValue& mask) {
  writer.call({}, std::format("llvm.masked.store.{}.p0", stretch.suffix()), {stretch, pointer, alignment(), mask});
}

void store_whole(IrWriter& writer, const IrValue& value, const IrValue& pointer, const IrAddress& address) {
  const auto plainly = [&] { writer.store(value, pointer); };
  if (!address.bits_against_streaming) return plainly();
  const IrValue bits = writer.binary("and", writer.convert("ptrtoint", pointer, "i64"), address.bits_against_streaming);
  const auto streaming = [&] {
    writer.statement(std::format("store {}, {}, align 64, !nontemporal !{{i32 1}}", value.typed(), pointer.typed()));
  };
  writer.when(writer.compare("icmp eq", bits, ir_integer(0)), streaming, plainly);
}

IrValue load_one(IrWriter& writer, const IrValue& like, const IrAddress& address) {
  const IrValue wanted = across_lanes(writer, "or", address.mask);
  // Element 0 always exists, and stands in for one that may not.
  const IrValue position = wanted ? writer.select(wanted, address.start, ir_integer(0)) : address.start;
  return writer.splat(writer.load({"", like.element}, writer.offset(address.base, like.element, position)), like.lanes);
}

}  // namespace

IrValue lane_steps(IrWriter& writer, const IrValue& step, int lanes) {
  return writer.binary("mul", ir_lanes(step.element, lanes, [](int i) { return i; }), step);
}

IrValue load_lanes(IrWriter& writer, const IrValue& like, const IrAddress& address) {
  if (like.element == "i1") return writer.convert("trunc", load_lanes(writer, like.with_element("i8"), address), "i1");
  if (like.lanes == 0 || (address.step.name == "0" && !address.extra)) return load_one(writer, like, address);
  const auto step = short_step(address);
  if (!step && !address.extra && !address.mask) return load_each(writer, like, address);
  if (!step) {
    const IrValue pointers = lane_pointers(writer, address, like);
    return writer.call(
        like, std::format("llvm.masked.gather.{}.{}", like.suffix(), pointers.suffix()),
        {pointers, alignment(), lane_mask(writer, address, like.lanes), {"zeroinitializer", like.element, like.lanes}});
  }
  const IrValue pointer = stretch_start(writer, address, like, *step);
  const IrValue zeros{"zeroinitializer", like.element, like.lanes * std::abs(*step)};
  const IrValue slot = writer.reserve(zeros.element, zeros.lanes);
  writer.store(zeros, slot);
  by_mask(
      writer, address, [&] { writer.store(writer.load(zeros, pointer), slot); },
      [&] {
        const IrValue mask = spread(writer, lane_mask(writer, address, like.lanes), *step);
        const std::string function = std::format("llvm.masked.load.{}.p0", zeros.suffix());
        writer.store(writer.call(zeros, function, {pointer, alignment(), mask, zeros}), slot);
      });
  const IrValue stretch = writer.load(zeros, slot);
  if (*step <= 1) return spread(writer, stretch, *step);
  return writer.shuffle(stretch, like.lanes, [&](int i) { return i * *step; });
}

void store_lanes(IrWriter& writer, const IrValue& value, const IrAddress& address) {
  if (value.element == "i1") return store_lanes(writer, writer.convert("zext", value, "i8"), address);
  if (value.lanes == 0) {
    const auto store = [&] { writer.store(value, writer.offset(address.base, value.element, address.start)); };
    return address.mask ? writer.when(address.mask, store) : store();
  }
  const auto step = short_step(address);
  // Some CPUs take longer over a masked store than over its lanes one by one.
  if ((!step || *step > 1) && !address.extra && !address.mask) return store_each(writer, value, address);
  if (!step) {
    const IrValue pointers = lane_pointers(writer, address, value);
    writer.call({}, std::format("llvm.masked.scatter.{}.{}", value.suffix(), pointers.suffix()),
                {value, pointers, alignment(), lane_mask(writer, address, value.lanes)});
    return;
  }
  const IrValue pointer = stretch_start(writer, address, value, *step);
  const IrValue stretch = spread(writer, value, *step);
  const auto masked = [&] {
    store_masked(writer, stretch, pointer, spread(writer, lane_mask(writer, address, value.lanes), *step));
  };
  if (*step > 1) return masked();
  by_mask(writer, address, [&] { store_whole(writer, stretch, pointer, address); }, masked);
}

void store_pairs(IrWriter& writer, const IrValue& first, const IrValue& second, IrAddress address) {
  const int lanes = first.lanes;
  const IrValue order = ir_lanes("i32", 2 * lanes, [&](int i) { return i / 2 + i % 2 * lanes; });
  const IrValue pairs =
      writer.define({"", first.element, 2 * lanes},
                    std::format("shufflevector {}, {}, {}", first.typed(), second.typed(), order.typed()));
  if (address.mask.lanes != 0) address.mask = writer.shuffle(address.mask, 2 * lanes, [](int i) { return i / 2; });
  address.step = ir_integer(1);
  store_lanes(writer, pairs, address);
}

}  // namespace fumo::jit
