// The host's routines (engine/routine.hpp). None depends on the number of threads for its result.
#pragma once

#include <cstdint>

#include "engine/backend.hpp"

namespace fumo::cpu {

/// Fewer elements than this are not worth waking another thread for.
inline constexpr std::int64_t kRoutineGrain = 1 << 15;

constexpr std::int64_t divide_up(std::int64_t count, std::int64_t size) { return (count + size - 1) / size; }

void sort_rows(const Call& call);
void argsort_rows(const Call& call);
void scan_lines(const Call& call);
void find_positions(const Call& call);
void fill_bins(const Call& call);
void mark_superseded(const Call& call);

}  // namespace fumo::cpu
