// What a flush graph becomes on a target. It needs no back end and no lock.
#pragma once

#include <optional>

#include "engine/plan/plan.hpp"
#include "jit/llvm_compiler/object_code.hpp"

namespace fumo {

struct ExplainedStep {
  std::string name;
  std::string_view kind;  ///< The kernel's shape, or "library".
  std::string extents;
  std::vector<Member> members;
  std::int64_t bytes = 0;

  // Of a kernel.
  std::string source{};
  int threads = 0, width = 0;  ///< On a GPU: in a block, and elements that a thread takes at once.
  std::optional<jit::Analysis> analysis{};
  std::string why_no_analysis{};
};

/// The launches of the graph's first plan.
std::vector<ExplainedStep> explain(const FlushGraph& graph, Target target);

}  // namespace fumo
