// The loops for any CPU of the architecture.
#include "runtime/cpu/loops/table.hpp"

constinit const fumo::cpu::LoopTable fumo::cpu::kBaselineLoops = make_table();
