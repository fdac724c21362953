#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include "runtime/runtime.hpp"

int main(int argc, char** argv) {
  fumo::install_runtime();
  const int status = doctest::Context(argc, argv).run();
  fumo::prepare_to_exit();
  return status;
}
