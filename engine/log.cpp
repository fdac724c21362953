#include "engine/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "engine/settings.hpp"

namespace fumo {
namespace {

spdlog::logger& logger() {
  // Never destroyed, because other threads may log during exit.
  static spdlog::logger& instance = *[] {
    const auto level = spdlog::level::from_str(settings().log_level);
    auto* made = new spdlog::logger("fumo", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made->set_pattern("fumo %l: %v");
    made->set_level(level);
    return made;
  }();
  return instance;
}

// Both enumerations count from trace.
spdlog::level::level_enum translate(LogLevel level) { return static_cast<spdlog::level::level_enum>(level); }

}  // namespace

bool logs(LogLevel level) { return logger().should_log(translate(level)); }

void write_log(LogLevel level, const std::string& line) { logger().log(translate(level), spdlog::string_view_t(line)); }

}  // namespace fumo
