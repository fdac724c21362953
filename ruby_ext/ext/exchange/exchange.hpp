// Trading elements with files and with other libraries. The public methods are in lib/fumo/mixins/exchange.rb.
#pragma once

#include "ruby_ext/ext/namespace.hpp"

namespace fumo::ruby {

// Under Fumo::Native.
void define_file_reading(VALUE native);
void define_dlpack(VALUE native);
void define_memory_view_import(VALUE native);

void define_memory_view_export(Namespace& space);

}  // namespace fumo::ruby
