// Logging to standard error, at the level that FUMO_LOG names. Only log.cpp pays for spdlog's headers.
#pragma once

#include <format>
#include <string>
#include <string_view>

#include "engine/settings.hpp"

namespace fumo {

inline bool logs(LogLevel level) { return level >= settings().log_level; }
void write_log(LogLevel level, const std::string& line);

template <class... Values>
void log(LogLevel level, std::format_string<Values...> format, Values&&... values) {
  if (logs(level)) write_log(level, std::format(format, std::forward<Values>(values)...));
}

/// Writes a kernel's source to the folder that FUMO_DUMP_DIR names, if it names one. A failure is a warning.
void dump_source(std::string_view source, std::string_view extension);

/// A kernel's source starts with a comment that names it. Empty if this one does not.
std::string_view title_of(std::string_view source);

}  // namespace fumo
