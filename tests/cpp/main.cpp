#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include "runtime/runtime.hpp"

int main(int argc, char** argv) {
  fumo::install_runtime();
  return doctest::Context(argc, argv).run();
}
