// Settings from the environment, and counters of what the engine did.
#pragma once

#include <cstdint>
#include <string>

namespace fumo {

enum class BackendChoice : std::uint8_t { Auto, Cuda, Cpu };
enum class JitChoice : std::uint8_t { Auto, Always, Never };
enum class WaitWarnings : std::uint8_t { Off, Always, Once };
enum class LogLevel : std::uint8_t { Trace, Debug, Info, Warn, Off };

/// variables.cpp says what each field means, and which variable sets it.
struct Settings {
  BackendChoice backend = BackendChoice::Auto;
  JitChoice jit = JitChoice::Auto;
  std::int64_t threads = 0;
  std::int64_t host_limit = 1024;
  std::int64_t memory_limit = 0;
  bool memory_pool = true;
  bool allow_tf32 = false;
  std::string llvm_path;

  bool fusion = true;
  /// Deep enough that a cut's trip through memory is nothing beside the arithmetic between cuts.
  std::int64_t fusion_depth = 256;
  /// Compile time grows faster than a kernel does, while a cut this rare costs next to nothing.
  std::int64_t fusion_cost = 1600;

  bool cache = true;
  std::int64_t cudnn_workspace = 1 << 30;  ///< FUMO_CUDNN_MAX_WORKSPACE_SIZE, or Cumo's name for it
  std::string cache_dir;                   ///< Empty with no home.
  std::int64_t cache_size = std::int64_t{1} << 30;
  std::string cache_read_dirs;
  std::string record;
  BackendChoice record_for = BackendChoice::Auto;

  LogLevel log_level = LogLevel::Warn;
  std::string dump_dir;
  WaitWarnings wait_warnings = WaitWarnings::Off;
  bool nvtx = false;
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

/// Guarded by the engine's lock. Back ends count `interpreted`, `compiles` and `disk_hits`.
extern Counters counters;

}  // namespace fumo
