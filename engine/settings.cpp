#include "engine/settings.hpp"

#include "engine/error.hpp"
#include "engine/log.hpp"
#include "engine/variables.hpp"

namespace fumo {
namespace {

Settings read_settings() {
  Settings read = default_settings();
  for (const Variable& variable : variables()) {
    if (const std::string fault = variable.apply(read); !fault.empty()) fail(ErrorKind::Argument, fault);
  }
  // The name may be another version's, which is no reason to stop.
  for (const std::string& message : unknown_variables()) {
    if (read.log_level <= LogLevel::Warn) write_log(LogLevel::Warn, message);
  }
  return read;
}

}  // namespace

Settings& settings() {
  static Settings& current = *new Settings(read_settings());
  return current;
}

Counters counters;

}  // namespace fumo
