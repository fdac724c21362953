#include "runtime/convolutions.hpp"

#include "engine/operations.hpp"
#include "runtime/cuda/cudnn.hpp"

namespace fumo {

void require_convolutions() {
#if FUMO_WITH_CUDA
  if (runs_on_gpu()) cuda::require_cudnn();
#endif
}

}  // namespace fumo
