#include "jit/llvm/ir_writer.hpp"

#include <bit>

namespace fumo::jit {

std::string IrValue::suffix() const {
  const std::string scalar = element == "float"    ? "f32"
                             : element == "double" ? "f64"
                             : element == "ptr"    ? "p0"
                                                   : element;
  return lanes == 0 ? scalar : std::format("v{}{}", lanes, scalar);
}

std::string ir_element(DType type) {
  if (is_float(type)) return type == DType::SFloat ? "float" : "double";
  return std::format("i{}", type == DType::Bit ? 1 : 8 * size_of(type));
}

IrValue ir_integer(std::int64_t value) { return {std::to_string(value), "i64"}; }

IrValue ir_constant(const Number& number) {
  const std::string element = ir_element(number.dtype);
  // LLVM spells a float by the bits of the equal double.
  if (is_float(number.dtype)) return {std::format("0x{:016X}", std::bit_cast<std::uint64_t>(number.real())), element};
  return {std::to_string(number.to_int()), element};
}

IrValue ir_lanes(const std::string& element, int lanes, const std::function<std::int64_t(int)>& lane) {
  std::string text;
  for (int i = 0; i < lanes; ++i) text += std::format("{}{} {}", i == 0 ? "<" : ", ", element, lane(i));
  return {text + ">", element, lanes};
}

IrValue IrWriter::define(const IrValue& like, const std::string& text) {
  IrValue result{std::format("%v{}", next_++), like.element, like.lanes};
  statement(result.name + " = " + text);
  return result;
}

void IrWriter::statement(const std::string& text) { body_ += "  " + text + "\n"; }

IrValue IrWriter::binary(std::string_view op, const IrValue& a, const IrValue& b) {
  const IrValue first = splat(a, b.lanes);
  return define(first, std::format("{} {}, {}", op, first.typed(), splat(b, a.lanes).name));
}

IrValue IrWriter::compare(std::string_view op, const IrValue& a, const IrValue& b) {
  IrValue result = binary(op, a, b);
  result.element = "i1";
  return result;
}

IrValue IrWriter::select(const IrValue& condition, const IrValue& a, const IrValue& b) {
  const int lanes = std::max({condition.lanes, a.lanes, b.lanes});
  const IrValue first = splat(a, lanes);
  const IrValue second = splat(b, lanes);
  return define(first, std::format("select {}, {}, {}", condition.typed(), first.typed(), second.typed()));
}

IrValue IrWriter::convert(std::string_view op, const IrValue& value, const std::string& element) {
  if (value.element == element) return value;
  const IrValue like = value.with_element(element);
  return define(like, std::format("{} {} to {}", op, value.typed(), like.type()));
}

IrValue IrWriter::call(const IrValue& like, const std::string& function, std::initializer_list<IrValue> arguments) {
  std::string types;
  std::string values;
  for (const IrValue& argument : arguments) {
    types += (types.empty() ? "" : ", ") + argument.type();
    values += (values.empty() ? "" : ", ") + argument.typed();
  }
  const std::string result = like.element.empty() ? "void" : like.type();
  declarations_.insert(std::format("declare {} @{}({}) nounwind\n", result, function, types));
  const std::string text = std::format("call {} @{}({})", result, function, values);
  if (!like.element.empty()) return define(like, text);
  statement(text);
  return {};
}

IrValue IrWriter::splat(const IrValue& value, int lanes) {
  if (lanes == 0 || value.lanes != 0) return value;
  const IrValue like{"", value.element, lanes};
  const IrValue first = define(like, std::format("insertelement {} poison, {}, i32 0", like.type(), value.typed()));
  return define(
      like, std::format("shufflevector {}, {} poison, <{} x i32> zeroinitializer", first.typed(), like.type(), lanes));
}

IrValue IrWriter::shuffle(const IrValue& value, int lanes, const std::function<std::int64_t(int)>& pick) {
  return define({"", value.element, lanes}, std::format("shufflevector {}, {} zeroinitializer, {}", value.typed(),
                                                        value.type(), ir_lanes("i32", lanes, pick).typed()));
}

IrValue IrWriter::reserve(const std::string& element, std::int64_t count) {
  IrValue pointer{std::format("%s{}", next_++), "ptr"};
  stack_ += std::format("  {} = alloca [{} x {}], align 64\n", pointer.name, count, element);
  return pointer;
}

IrValue IrWriter::offset(const IrValue& pointer, const std::string& element, const IrValue& index) {
  return define({"", "ptr", index.lanes},
                std::format("getelementptr {}, {}, {}", element, pointer.typed(), index.typed()));
}

IrValue IrWriter::load(const IrValue& like, const IrValue& pointer) {
  if (like.element == "i1") return convert("trunc", load(like.with_element("i8"), pointer), "i1");
  return define(like, std::format("load {}, {}, align 1", like.type(), pointer.typed()));
}

void IrWriter::store(const IrValue& value, const IrValue& pointer) {
  const IrValue stored = value.element == "i1" ? convert("zext", value, "i8") : value;
  statement(std::format("store {}, {}, align 1", stored.typed(), pointer.typed()));
}

void IrWriter::start_block(const std::string& name) { body_ += name + ":\n"; }

void IrWriter::loop(const IrValue& begin, const IrValue& end, const std::function<IrValue(const IrValue&)>& body) {
  // The counter lives on the stack only until LLVM's first pass.
  const IrValue counter = reserve("i64", 1);
  store(begin, counter);
  when(compare("icmp slt", begin, end), [&] {
    const std::string head = label();
    const std::string exit = label();
    statement("br label %" + head);
    start_block(head);
    const IrValue next = body(load(begin, counter));
    store(next, counter);
    statement(std::format("br {}, label %{}, label %{}", compare("icmp slt", next, end).typed(), head, exit));
    start_block(exit);
  });
}

void IrWriter::when(const IrValue& condition, const std::function<void()>& body,
                    const std::function<void()>& otherwise) {
  const std::string inside = label();
  const std::string outside = label();
  const std::string after = label();
  statement(std::format("br {}, label %{}, label %{}", condition.typed(), inside, outside));
  start_block(inside);
  body();
  statement("br label %" + after);
  start_block(outside);
  if (otherwise) otherwise();
  statement("br label %" + after);
  start_block(after);
}

std::string IrWriter::module(std::string_view signature) const {
  std::string text = std::format("define void {} nounwind {{\nentry:\n{}{}  ret void\n}}\n", signature, stack_, body_);
  for (const std::string& declaration : declarations_) text += declaration;
  return text;
}

}  // namespace fumo::jit
