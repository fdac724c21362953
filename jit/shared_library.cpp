#include "jit/shared_library.hpp"

#include <dlfcn.h>

#include "engine/error.hpp"
#include "engine/log.hpp"

namespace fumo {

SharedLibrary::SharedLibrary(const std::vector<std::string>& candidates, std::string_view remedy) {
  std::string cause;
  for (const auto& candidate : candidates) {
    handle_ = dlopen(candidate.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (handle_ != nullptr) {
      name_ = candidate;
      log(LogLevel::Debug, "loaded {}", name_);
      return;
    }
    if (cause.empty()) cause = dlerror();
  }
  fail(ErrorKind::Backend, std::format("cannot load {}; {}", cause, remedy));
}

void* SharedLibrary::address(const char* symbol) const {
  void* found = dlsym(handle_, symbol);
  if (found == nullptr) fail(ErrorKind::Backend, std::format("{} lacks {}; it may be too old", name_, symbol));
  return found;
}

}  // namespace fumo
