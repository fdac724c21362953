// Logging to standard error, at the level that FUMO_LOG names. Only log.cpp pays for spdlog's headers.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>

namespace fumo {

enum class LogLevel : std::uint8_t { Trace, Debug, Info, Warn };

bool logs(LogLevel level);
void write_log(LogLevel level, const std::string& line);

template <class... Values>
void log(LogLevel level, fmt::format_string<Values...> format, Values&&... values) {
  if (logs(level)) write_log(level, fmt::format(format, std::forward<Values>(values)...));
}

}  // namespace fumo
