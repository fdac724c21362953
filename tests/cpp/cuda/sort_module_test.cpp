#include "runtime/cuda/routines/sort_module.hpp"

#include <doctest/doctest.h>

#include "jit/shared_library.hpp"

namespace fumo::test {

// The stand-in has a sort module of its own, so no other test loads the real one without a GPU.
TEST_CASE("the GPU sort module is found by its bare name") {
  const SharedLibrary library({"libfumo_sort.so"}, "check the run path");
  CHECK_NOTHROW(library.function<decltype(&fumo_radix_sort)>("fumo_radix_sort"));
}

}  // namespace fumo::test
