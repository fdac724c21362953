// Libraries that are loaded at first use, so that Fumo starts quickly and runs without them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

/// A member that points to the function `name` of the member `library`, with the type that its header declares.
/// Where the header renames the function with a macro, it is the new name that is looked up.
#define FUMO_IMPORT(name) decltype(&::name) name = library.function<decltype(&::name)>(FUMO_SYMBOL_TEXT(name))
#define FUMO_SYMBOL_TEXT(name) #name

namespace fumo {

/// It stays loaded for the life of the process.
class SharedLibrary {
 public:
  /// Loads the first of `candidates` that loads. Otherwise throws a back-end error that ends with `remedy`.
  SharedLibrary(const std::vector<std::string>& candidates, std::string_view remedy);

  /// Throws a back-end error if the library lacks it.
  template <class Pointer>
  Pointer function(const char* name) const {
    return reinterpret_cast<Pointer>(address(name));
  }
  /// The candidate that was loaded.
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  void* address(const char* symbol) const;

  void* handle_ = nullptr;
  std::string name_;
};

}  // namespace fumo
