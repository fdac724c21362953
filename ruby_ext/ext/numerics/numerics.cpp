#include "ruby_ext/ext/numerics/numerics.hpp"

namespace fumo::ruby {

void define_numerics(Namespace& space) {
  define_reductions(space);
  define_products(space);
  define_gemm(space);
  define_normalising(space);
  define_choosing(space);
  define_sorting(space);
  define_counting(space);
  define_random(space);
}

}  // namespace fumo::ruby
