#include "runtime/cpu/routines/routines.hpp"

#include "engine/error.hpp"
#include "engine/lock.hpp"
#include "runtime/runtime.hpp"

namespace fumo {
namespace {

void dispatch(const Call& call) {
  switch (call.routine) {
    case Routine::Sort: return cpu::sort_rows(call);
    case Routine::ArgSort: return cpu::argsort_rows(call);
    case Routine::Scan: return cpu::scan_lines(call);
    case Routine::Positions: return cpu::find_positions(call);
    case Routine::BinCount: return cpu::fill_bins(call);
    case Routine::Superseded: return cpu::mark_superseded(call);
    default: fail_internally("matrix products and convolutions go to BLAS");
  }
}

}  // namespace

void run_host_routine(const Call& call) {
  if (element_count(call.inputs[0].shape) < cpu::kRoutineGrain) return dispatch(call);
  blocking([&] { dispatch(call); });
}

bool host_routine_matches_gpu(const Call& call) {
  const bool rounds = is_float(info(call.output.dtype).real);
  switch (call.routine) {
    case Routine::Scan: return !rounds || call.output.shape[1] <= kSerialScanLength;
    case Routine::BinCount: return !rounds;
    case Routine::MatMul: return false;
    default: return !is_convolution(call.routine);
  }
}

}  // namespace fumo
