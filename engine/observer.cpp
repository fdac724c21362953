#include "engine/observer.hpp"

#include <algorithm>
#include <unordered_set>

#include "engine/kernel_facts.hpp"
#include "engine/log.hpp"
#include "engine/plan/plan.hpp"
#include "engine/sites.hpp"

namespace fumo {
namespace {

std::vector<Observer*>& observer_list() {
  static auto& list = *new std::vector<Observer*>;
  return list;
}

}  // namespace

std::span<Observer* const> observers;

void add_observer(Observer& observer) {
  observer_list().push_back(&observer);
  observers = observer_list();
}

void remove_observer(Observer& observer) {
  std::erase(observer_list(), &observer);
  observers = observer_list();
}

std::string Activity::name() const {
  if (kind != Kind::Launch) return kind == Kind::Wait ? "wait" : "compile";
  if (step->kernel) return kernel_name(*step->kernel);
  return std::format("{}_{}", name_of(step->routine), info(step->tensors[0].dtype).name);
}

std::vector<std::string_view> Activity::sites() const {
  std::vector<std::string_view> found;
  const auto add = [&](std::string_view site) {
    if (!site.empty() && std::ranges::count(found, site) == 0) found.push_back(site);
  };
  if (kind == Kind::Launch) {
    for (const Member& member : step->members) add(node_sites[member.node]);
  }
  if (found.empty()) add(current_site());
  return found;
}

std::int64_t Activity::bytes() const {
  if (step != nullptr && step->kernel) return bytes_moved(*step->kernel, arguments);
  std::int64_t total = 0;
  for (const Tensor& tensor : tensors) {
    total += element_count(Layout{tensor.shape, tensor.strides}.distinct_shape()) * size_of(tensor.dtype);
  }
  return total;
}

void Observed::begin(const Activity& activity) {
  try {
    for (; begun_ < observers.size(); ++begun_) observers[begun_]->begin(activity);
  } catch (...) {
    while (begun_ > 0) observers[--begun_]->end();
    throw;
  }
}

Wait::Wait() {
  ++counters.syncs;
  const WaitWarnings wanted = settings().wait_warnings;
  if (wanted == WaitWarnings::Off) return;
  static auto& warned = *new std::unordered_set<std::string_view>;
  const std::string_view site = current_site();
  if (warned.insert(site).second || wanted == WaitWarnings::Always) {
    log(LogLevel::Warn, "{}{}waiting for the device", site, site.empty() ? "" : ": ");
  }
}

}  // namespace fumo
