#include "runtime/cpu/loops.hpp"

#include "engine/error.hpp"

namespace fumo::cpu {

const Variants& Loops::primitive(Op op, DType operand, DType result) const {
  const Variants& found =
      op == Op::Cast ? table_->casts[at(operand)][at(result)] : table_->primitives[at(op)][at(operand)];
  check(found.with_repeated[0] != nullptr, "lowering leaves only primitives");
  return found;
}

#ifdef __x86_64__
bool has_avx2() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }

bool has_avx512() {
  return has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
         __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
}
#endif

std::vector<Loops> supported_loops() {
  std::vector<Loops> supported;
#ifdef __x86_64__
  if (has_avx512()) supported.emplace_back(kAvx512Loops);
  if (has_avx2()) supported.emplace_back(kAvx2Loops);
#endif
  supported.emplace_back(kBaselineLoops);
  return supported;
}

Loops host_loops() {
  static const Loops widest = supported_loops().front();
  return widest;
}

}  // namespace fumo::cpu
