#include "runtime/cuda/modules.hpp"

#include <algorithm>

#include "engine/lock.hpp"
#include "engine/settings.hpp"
#include "runtime/cpu/thread_pool.hpp"

namespace fumo::cuda {

Module::Module(const Context& context, const std::string& image) : context_(context) {
  const auto& driver = context.enter();
  driver.require(driver.cuModuleLoadData(&handle_, image.c_str()), "load a kernel (cuModuleLoadData)");
}

Module::~Module() {
  if (const auto* driver = context_.try_enter()) driver->cuModuleUnload(handle_);
}

CUfunction Module::function(const char* name) const {
  const auto& driver = context_.enter();
  CUfunction handle = nullptr;
  driver.require(driver.cuModuleGetFunction(&handle, handle_, name),
                 "find a kernel in its module (cuModuleGetFunction)");
  return handle;
}

void Modules::load(std::span<const std::string> sources) {
  // A forked child is refused before it spends time compiling.
  context_.enter();
  if (loaded_.size() >= limit_) unload_unused();
  std::vector<std::string_view> missing;
  for (const auto& source : sources) {
    if (!loaded_.contains(source) && std::ranges::count(missing, source) == 0) missing.emplace_back(source);
  }
  if (missing.empty()) return;

  const int threads = thread_count();
  blocking([&] {
    const auto codes = compiler_.compile(missing, threads);
    for (std::size_t i = 0; i < codes.size(); ++i) {
      loaded_.emplace(missing[i], std::make_shared<Module>(context_, codes[i].image));
      ++(codes[i].from_disk ? counters.disk_hits : counters.compiles);
    }
  });
}

std::shared_ptr<const Module> Modules::get(const std::string& source) {
  if (const auto found = loaded_.find(source); found != loaded_.end()) return found->second;
  load({&source, 1});
  return loaded_.at(source);
}

void Modules::unload_unused() {
  context_.synchronize();
  context_.queue().forget_graphs();
  std::erase_if(loaded_, [](const auto& entry) { return entry.second.use_count() == 1; });
  limit_ = std::max(limit_, 2 * loaded_.size());
}

}  // namespace fumo::cuda
