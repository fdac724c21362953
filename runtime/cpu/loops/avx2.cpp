// The loops for AVX2 with FMA.
#ifdef __x86_64__
#include "runtime/cpu/loops/table.hpp"

constinit const fumo::cpu::LoopTable fumo::cpu::kAvx2Loops = make_table();
#endif
