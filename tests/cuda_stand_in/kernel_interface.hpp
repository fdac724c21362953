// What a kernel that was built for the host and the stand-in driver know of each other. It includes nothing,
// because every kernel's build parses it.
#pragma once

namespace stand_in {

using Word = unsigned long long;

struct Dim3 {
  unsigned x, y, z;
};

enum class Collective : unsigned char {
  Barrier,  ///< Of the block. Gives the number of threads whose value is not 0.
  Shuffle,  ///< Gives the value of lane `source`.
  Ballot,   ///< Gives the lanes whose value is not 0.
  Match,    ///< Gives the lanes with an equal value.
};

/// The thread that is running.
struct Running {
  Dim3 thread, block, block_size, grid_size;
  /// Returns when the other threads have arrived.
  Word (*meet)(Collective kind, unsigned mask, Word value, unsigned source);
};

inline constexpr int kMaxParameters = 32;

/// A module exports one for each kernel, as `stand_in_entry_<name>`.
struct Entry {
  void (*run)(void* const* parameters);
  int parameter_count;
  unsigned parameter_bytes[kMaxParameters];
  const Running** running;
  char* shared_begin;
  char* shared_end;
};

}  // namespace stand_in
