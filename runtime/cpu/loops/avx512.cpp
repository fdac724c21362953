// The loops for AVX-512.
#ifdef __x86_64__
#include "runtime/cpu/loops/table.hpp"

constinit const fumo::cpu::LoopTable fumo::cpu::kAvx512Loops = make_table();
#endif
