// Settings from the environment, and counters of what the engine did.
#pragma once

#include <cstdint>
#include <string>

namespace fumo {

enum class BackendChoice : std::uint8_t { Auto, Cuda, Cpu };
enum class JitChoice : std::uint8_t { Auto, Always, Never };

struct Settings {
  BackendChoice backend = BackendChoice::Auto;  ///< FUMO_BACKEND
  JitChoice jit = JitChoice::Auto;              ///< FUMO_JIT
  bool fusion = true;                           ///< FUMO_FUSION
  std::int64_t host_limit = 1024;               ///< FUMO_HOST_LIMIT
  std::int64_t threads = 0;                     ///< FUMO_THREADS; 0 takes every core that the process may use
  std::string cache_dir;                        ///< FUMO_CACHE_DIR, or its default; empty with no home
  std::string log_level = "warn";               ///< FUMO_LOG
};

/// Read at first use. A bad value throws an argument error that names the variable.
Settings& settings();

// clang-format off
#define FUMO_COUNTERS(X)                                                    \
  X(operations)    /* recorded as nodes */                                  \
  X(immediate)     /* operations done at once on the host */                \
  X(flushes)                                                                \
  X(plans)         /* flushes that found no cached plan */                  \
  X(launches)      /* kernels and library calls */                          \
  X(interpreted)   /* launches that ran in the interpreter */               \
  X(compiles)                                                               \
  X(disk_hits)                                                              \
  X(syncs)         /* waits for the device */                               \
  X(collections)   /* collector runs that the engine asked for */           \
  X(bytes_stored)  /* written by launches */                                \
  X(bytes_copied)  /* between buffers, or between host and device */        \
  X(bytes_in_use)                                                           \
  X(peak_bytes)
// clang-format on

struct Counters {
#define FUMO_COUNTER_FIELD(name) std::int64_t name = 0;
  FUMO_COUNTERS(FUMO_COUNTER_FIELD)
#undef FUMO_COUNTER_FIELD
};

/// Guarded by the engine's lock. Back ends count `interpreted`, `compiles`, `disk_hits` and `syncs`.
extern Counters counters;

}  // namespace fumo
