// Emits a kernel's instructions as CUDA statements, for the few points that a thread takes at once.
#pragma once

#include <format>
#include <map>
#include <string>

#include "jit/dependence.hpp"

namespace fumo::jit {

class CudaWriter {
 public:
  template <class... Values>
  void line(std::format_string<Values...> format, Values&&... values) {
    append(std::format(format, std::forward<Values>(values)...));
  }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  /// Indents by the braces.
  void append(const std::string& statement);
  std::string text_;
  std::size_t depth_ = 0;
};

/// One of the points that a thread has in hand.
struct CudaPoint {
  std::vector<std::string> coordinates;
  std::string exists;  ///< A condition, or empty if it always does.
  /// Whether its coordinates may be out of range if it does not exist. Otherwise loads need no test.
  bool strays = false;
};

/// What is available at one place in the loops. Leaving a loop restores the scope from before it.
struct CudaScope {
  std::vector<CudaPoint> points;
  /// A further condition for every store, or empty.
  std::string stores_if;
  /// The axes along which the points differ.
  AxisSet varying = 0;
  /// The points are neighbours along the wide axis, the first at a multiple of four.
  bool is_vector = false;
  /// Sets its variables apart from those of other scopes in the same braces.
  std::string tag;
  /// Per instruction: nothing yet, one name, or a name for each point.
  std::vector<std::vector<std::string>> values;
  /// The vectors that several loads share, by their first elements.
  std::map<std::string, std::string> vectors;
};

/// One place of a number in mixed radix.
struct CudaDigit {
  std::string name, limit;
};

class CudaEvaluator {
 public:
  CudaEvaluator(CudaWriter& writer, const Kernel& kernel, const Dependence& dependence)
      : writer_(writer), kernel_(kernel), dependence_(dependence) {
    scope.values.resize(kernel.code.size());
  }

  static std::string integer(const Arg& arg);
  [[nodiscard]] std::string extent(int axis) const { return integer(kernel_.extents[axis]); }
  /// Of the extents `begin...end`.
  [[nodiscard]] std::string product(int begin, int end) const;
  /// Names the point's coordinates `begin...end`, for `unflatten` to define.
  std::vector<CudaDigit> name_axes(int begin, int end, const std::string& tag, CudaPoint& point) const;
  /// Defines the digits of `number`, which are listed from the highest.
  void unflatten(const std::string& number, const std::vector<CudaDigit>& digits);
  /// Makes the scope `width` points, `step` apart along the wide axis from `first`, which has `room` from there on.
  void take_neighbours(const CudaPoint& first, const std::string& room, const std::string& step = "1");

  /// The value at one point.
  [[nodiscard]] const std::string& value(int id, std::size_t point) const;

  /// Emits what `roots` need that is not in scope yet, and the roots. A Reduce must already be in scope.
  void evaluate(const std::vector<int>& roots);
  /// Emits just the part of that which does not change along the reduced axes.
  void hoist(const std::vector<int>& roots);

  CudaScope scope;

 private:
  [[nodiscard]] std::vector<int> missing(const std::vector<int>& roots) const;
  void emit(int id);
  void emit_vector_load(int id);
  void emit_stores(int id);
  [[nodiscard]] std::string expression(int id, std::size_t point) const;
  [[nodiscard]] std::string position(const Access& access, std::size_t point, const std::string& type) const;
  [[nodiscard]] std::string element(const Instr& instr, std::size_t point) const;
  [[nodiscard]] std::string wanted(const Instr& instr, std::size_t point) const;
  [[nodiscard]] bool shares_a_vector(const Instr& load) const;
  std::string part_of_vector(const Instr& load, std::size_t point, const std::string& name);
  [[nodiscard]] bool is_vector(const Instr& instr) const;

  CudaWriter& writer_;
  const Kernel& kernel_;
  const Dependence& dependence_;
};

/// Joins conditions, of which either may be empty.
std::string both(const std::string& a, const std::string& b);

}  // namespace fumo::jit
