// The Ruby side of engine/methods: reductions, products, sorting, counting and random numbers.
#pragma once

#include "ruby_ext/ext/namespace.hpp"

namespace fumo::ruby {

void define_numerics(Namespace& space);

// Its parts, one a file.
void define_reductions(Namespace& space);
void define_products(Namespace& space);
void define_gemm(Namespace& space);
void define_normalising(Namespace& space);
void define_choosing(Namespace& space);
void define_sorting(Namespace& space);
void define_counting(Namespace& space);
void define_random(Namespace& space);

}  // namespace fumo::ruby
