// One operand of na_ndloop: row-major elements on the host, for the length of the call only.
#pragma once

#include <memory>
#include <span>

#include "engine/foreign.hpp"
#include "ruby_ext/ext/c_api/entry.hpp"

namespace fumo::ruby {

/// Keeps objects alive and unmoved while it is on the stack.
class Roots {
 public:
  Roots();
  ~Roots() { RB_GC_GUARD(holder_); }
  Roots(const Roots&) = delete;
  Roots& operator=(const Roots&) = delete;

  VALUE keep(VALUE object);
  /// A copy of an Array's elements, in which C code may put other objects.
  std::span<VALUE> keep_elements(VALUE list);

 private:
  VALUE holder_;
};

/// Even an input may be written to, since some extensions do that without saying OVERWRITE.
class LoopOperand {
 public:
  /// The function handles the last `inner_rank` axes.
  LoopOperand(VALUE array, int inner_rank, bool written, Roots& roots);

  void write_back() const;

  VALUE object;
  Dims outer;
  Dims inner;
  char* data = nullptr;
  std::int64_t element_bytes = sizeof(VALUE);

 private:
  bool written_;
  std::unique_ptr<HostLoan> loan_;  ///< Null for an RObject, whose objects are copied.
};

}  // namespace fumo::ruby
