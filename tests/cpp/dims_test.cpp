#include "engine/dims.hpp"

#include <doctest/doctest.h>

#include <random>
#include <vector>

namespace fumo {
namespace {

void check_dims(const Dims& dims, const std::vector<std::int64_t>& expected) {
  REQUIRE(std::ranges::equal(dims, expected));
  Dims rebuilt;
  for (const auto extent : expected) rebuilt.push_back(extent);
  CHECK(rebuilt == dims);

  const Dims strides = row_major_strides(dims);
  std::int64_t count = 1;
  for (int axis = dims.size() - 1; axis >= 0; count *= dims[axis--]) CHECK(strides[axis] == count);
  CHECK(element_count(dims) == count);
  CHECK(is_row_major(dims, strides));
  CHECK(is_row_major(dims, Dims(dims.size())) == (count == 1));
}

TEST_CASE("edits take dims to the heap and back, and leave no trace in their spare places") {
  std::mt19937 random(1);
  Dims dims;
  Dims earlier;
  std::vector<std::int64_t> expected;
  for (int turn = 0; turn < 2000; ++turn) {
    const int axis = static_cast<int>(random() % (expected.size() + 1));
    if (std::cmp_less(random() % 9, expected.size())) {
      dims.erase(axis % dims.size());
      expected.erase(expected.begin() + axis % std::ssize(expected));
    } else {
      dims.insert(axis, *expected.insert(expected.begin() + axis, static_cast<std::int64_t>(1 + random() % 3)));
    }
    CHECK(dims != earlier);
    earlier = dims;
    check_dims(dims, expected);
    check_dims(earlier, expected);
  }
}

}  // namespace
}  // namespace fumo
