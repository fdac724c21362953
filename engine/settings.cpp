#include "engine/settings.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cstdlib>
#include <initializer_list>
#include <string_view>

#include "engine/error.hpp"

namespace fumo {
namespace {

std::string_view variable(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? "" : text;
}

[[noreturn]] void refuse(const char* name, std::string_view accepted) {
  fail(ErrorKind::Argument, fmt::format("{} is \"{}\", but must be {}", name, variable(name), accepted));
}

/// The first choice is the default.
const std::string_view* choice(const char* name, std::initializer_list<std::string_view> choices) {
  const std::string_view text = variable(name);
  std::string accepted;
  for (const std::string_view& candidate : choices) {
    if (text.empty() || text == candidate) return &candidate;
    accepted += fmt::format("{} {}", accepted.empty() ? "one of" : ",", candidate);
  }
  refuse(name, accepted);
}

template <class Choice>
Choice numbered_choice(const char* name, std::initializer_list<std::string_view> choices) {
  return static_cast<Choice>(choice(name, choices) - choices.begin());
}

std::int64_t whole_number(const char* name, std::int64_t usual, std::int64_t largest) {
  const std::string_view text = variable(name);
  if (text.empty()) return usual;
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || value < 0 || value > largest) {
    refuse(name, fmt::format("a whole number from 0 to {}", largest));
  }
  return value;
}

std::string cache_folder() {
  if (const auto folder = variable("FUMO_CACHE_DIR"); !folder.empty()) return std::string(folder);
  if (const auto cache = variable("XDG_CACHE_HOME"); cache.starts_with('/')) return fmt::format("{}/fumo", cache);
  if (const auto home = variable("HOME"); !home.empty()) return fmt::format("{}/.cache/fumo", home);
  return "";
}

Settings read_settings() {
  Settings read;
  read.backend = numbered_choice<BackendChoice>("FUMO_BACKEND", {"auto", "cuda", "cpu"});
  read.jit = numbered_choice<JitChoice>("FUMO_JIT", {"auto", "always", "never"});
  read.fusion = whole_number("FUMO_FUSION", 1, 1) == 1;
  read.host_limit = whole_number("FUMO_HOST_LIMIT", read.host_limit, std::int64_t{1} << 30);
  read.threads = whole_number("FUMO_THREADS", read.threads, 1024);
  read.cache_dir = cache_folder();
  read.log_level = *choice("FUMO_LOG", {"warn", "off", "info", "debug", "trace"});
  return read;
}

}  // namespace

Settings& settings() {
  static Settings& current = *new Settings(read_settings());
  return current;
}

Counters counters;

}  // namespace fumo
