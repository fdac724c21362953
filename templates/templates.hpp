// The files of this folder, embedded at build time.
#pragma once

#include <string_view>

namespace fumo {

/// `file_name` is relative to templates/, with its extension.
std::string_view template_text(std::string_view file_name);

}  // namespace fumo
