#include "runtime/cpu/stack.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <cstdint>
#include <exception>

#include "engine/error.hpp"

// ASan must know which stack is in use, to clear the marks of the frames that an exception leaves.
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#define FUMO_TELL_ASAN(call) __sanitizer_##call
#else
#define FUMO_TELL_ASAN(call)
#endif

namespace fumo::cpu {
namespace {

constexpr std::size_t kSpareStackBytes = 2 * kMaxStackRoom;
/// A multiple of every page size.
constexpr std::size_t kGuardBytes = 64 << 10;

struct Stack {
  void* low = nullptr;
  std::size_t size = 0;

  [[nodiscard]] bool has_room(const void* frame, std::size_t bytes) const {
    const auto height = reinterpret_cast<std::uintptr_t>(frame) - reinterpret_cast<std::uintptr_t>(low);
    return height < size && height >= bytes + kGuardBytes;
  }
};

Stack thread_stack() {
  Stack stack;
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return stack;
  pthread_attr_getstack(&attributes, &stack.low, &stack.size);
  pthread_attr_destroy(&attributes);
  return stack;
}

Stack map_stack() {
  void* low = mmap(nullptr, kSpareStackBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (low == MAP_FAILED) fail(ErrorKind::Memory, "cannot allocate a stack for kernels");
  mprotect(low, kGuardBytes, PROT_NONE);
  return {low, kSpareStackBytes};
}

struct Visit {
  void (*work)(const void*);
  const void* context;
  std::exception_ptr failure{};
  const void* caller_low = nullptr;
  std::size_t caller_size = 0;
};

/// `makecontext` can pass no pointer.
Visit* current_visit = nullptr;

void enter() {
  Visit& visit = *current_visit;
  FUMO_TELL_ASAN(finish_switch_fiber(nullptr, &visit.caller_low, &visit.caller_size));
  try {
    visit.work(visit.context);
  } catch (...) {
    visit.failure = std::current_exception();
  }
  FUMO_TELL_ASAN(start_switch_fiber(nullptr, visit.caller_low, visit.caller_size));
}

[[gnu::noinline]] void run_on_spare_stack(std::size_t bytes, Visit visit) {
  static const Stack spare = map_stack();
  if (spare.has_room(__builtin_frame_address(0), bytes)) return visit.work(visit.context);
  ucontext_t caller;
  ucontext_t callee;
  getcontext(&callee);
  callee.uc_stack = {.ss_sp = spare.low, .ss_flags = 0, .ss_size = spare.size};
  callee.uc_link = &caller;
  makecontext(&callee, enter, 0);
  current_visit = &visit;
  [[maybe_unused]] void* saved = nullptr;
  FUMO_TELL_ASAN(start_switch_fiber(&saved, spare.low, spare.size));
  swapcontext(&caller, &callee);
  FUMO_TELL_ASAN(finish_switch_fiber(saved, nullptr, nullptr));
  current_visit = nullptr;
  if (visit.failure) std::rethrow_exception(visit.failure);
}

}  // namespace

void run_with_stack_room(std::size_t bytes, void (*work)(const void*), const void* context) {
  thread_local const Stack own = thread_stack();
  if (own.has_room(__builtin_frame_address(0), bytes)) return work(context);
  run_on_spare_stack(bytes, {work, context});
}

}  // namespace fumo::cpu
