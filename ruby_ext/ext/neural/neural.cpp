#include "ruby_ext/ext/neural/neural.hpp"

#include "engine/settings.hpp"
#include "runtime/convolutions.hpp"

namespace fumo::ruby {
namespace {

VALUE cudnn_available(VALUE /*native*/) {
  try {
    require_convolutions();
  } catch (const Error& error) {
    if (error.library() != Library::Cudnn) throw;
    return Qfalse;
  }
  return Qtrue;
}

VALUE cudnn_workspace(VALUE /*native*/) { return LL2NUM(settings().cudnn_workspace); }

}  // namespace

void define_neural(Namespace& space) {
  define_convolutions(space);
  define_batch_norm(space);
  define_pooling(space);
}

void define_cudnn_facts(VALUE native) {
  define_singleton(native, "convolves?", method<cudnn_available>());
  define_singleton(native, "cudnn_workspace", method<cudnn_workspace>());
}

}  // namespace fumo::ruby
