// The extension's entry point. It defines no array class and loads no back end.
#include "ruby_ext/ext/devices.hpp"
#include "ruby_ext/ext/methods.hpp"
#include "runtime/runtime.hpp"

// After the binding's headers, which set Ruby's up.
#include <ruby/vm.h>

extern "C" [[gnu::visibility("default")]] void Init_fumo_ext() {
  // The binding shares only its pool of handles, which has a lock, and namespaces, which do not change once defined.
  rb_ext_ractor_safe(true);
  fumo::install_runtime();
  ruby_vm_at_exit([](ruby_vm_t*) { fumo::prepare_to_exit(); });
  const VALUE fumo = rb_define_module("Fumo");
  fumo::ruby::define_control(fumo);
  fumo::ruby::define_scalar(fumo);
  fumo::ruby::define_native(fumo);
  fumo::ruby::define_devices(fumo);
}
