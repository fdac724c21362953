// The Ruby side of engine/neural: the methods that Cumo has from cuDNN.
#pragma once

#include "ruby_ext/ext/namespace.hpp"

namespace fumo::ruby {

void define_neural(Namespace& space);
/// Under Fumo::Native: what CUDA::CUDNN reports.
void define_cudnn_facts(VALUE native);

// Its parts, one a file.
void define_convolutions(Namespace& space);
void define_batch_norm(Namespace& space);
void define_pooling(Namespace& space);

}  // namespace fumo::ruby
