// Arrays from files and from other libraries' tensors. Out there a Bit is a byte, and any byte but 0 is a 1.
#pragma once

#include <cstdint>

#include "engine/foreign.hpp"

namespace fumo {

/// Row-major elements from `offset` of an open file, which the caller has found to be long enough. With `may_map`,
/// elements that are many and aligned stay in the file until they are used, so it must not change meanwhile.
Array from_file(DType dtype, const Dims& shape, int descriptor, std::int64_t offset, bool may_map);

/// Copies the elements `first[i . strides]`, which have been written by now and may be freed on return.
Array from_foreign(Place place, DType dtype, const Dims& shape, const Dims& strides, const void* first);

}  // namespace fumo
