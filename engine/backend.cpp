#include "engine/backend.hpp"

#include <atomic>

#include "engine/error.hpp"
#include "engine/lock.hpp"

namespace fumo {
namespace {

std::unique_ptr<Backend> (*make_backend)() = nullptr;
// Never destroyed: a collector frees arrays until the very end of the process.
std::atomic<Backend*> current = nullptr;

}  // namespace

void set_backend_factory(std::unique_ptr<Backend> (*factory)()) { make_backend = factory; }

Backend& backend() {
  if (Backend* made = current.load(std::memory_order_acquire)) [[likely]]
    return *made;
  const Lock lock;
  check(make_backend != nullptr, "a runtime is installed");
  if (current == nullptr) current = make_backend().release();
  return *current;
}

}  // namespace fumo
