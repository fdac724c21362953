// Weighs computing a value wherever it is needed against storing it once. This affects speed alone.
#pragma once

#include "engine/plan/group.hpp"

namespace fumo {

/// Whether a Reduce is short enough to be written out as a chain of operations.
bool can_unroll(const Value& value);
/// The work of the value's own operation, for one element.
int own_cost(const Value& value, bool unrolled);

class Recomputation {
 public:
  explicit Recomputation(const std::vector<Value>& values);
  [[nodiscard]] bool pays(int id, const std::vector<Use>& uses, const std::vector<Group>& groups) const;

 private:
  const std::vector<Value>& values_;
  /// Per value, the work for one element, back to what is sure to be in memory. Shared sources count each time.
  std::vector<int> costs_;
};

}  // namespace fumo
