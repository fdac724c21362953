#include "engine/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <filesystem>
#include <fstream>

namespace fumo {
namespace {

spdlog::logger& logger() {
  // Never destroyed, because other threads may log during exit.
  static spdlog::logger& instance = *[] {
    auto* made = new spdlog::logger("fumo", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made->set_pattern("fumo %l: %v");
    made->set_level(spdlog::level::trace);
    return made;
  }();
  return instance;
}

// Both enumerations count from trace.
spdlog::level::level_enum translate(LogLevel level) { return static_cast<spdlog::level::level_enum>(level); }

}  // namespace

void write_log(LogLevel level, const std::string& line) { logger().log(translate(level), spdlog::string_view_t(line)); }

void dump_source(std::string_view source, std::string_view extension) {
  const std::string& folder = settings().dump_dir;
  if (folder.empty() || title_of(source).empty()) return;
  std::error_code seen_by_the_write;
  std::filesystem::create_directories(folder, seen_by_the_write);
  const std::string path = std::format("{}/{}.{}", folder, title_of(source), extension);
  if (!(std::ofstream(path) << source << std::flush)) log(LogLevel::Warn, "FUMO_DUMP_DIR: cannot write {}", path);
}

std::string_view title_of(std::string_view source) {
  if (!source.starts_with("// ") && !source.starts_with("; ")) return {};
  source.remove_prefix(source.find(' ') + 1);
  const auto end = source.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
  return end != std::string_view::npos && source[end] == '\n' ? source.substr(0, end) : std::string_view();
}

}  // namespace fumo
