// Every environment variable, in one table that yields the settings, `fumo config` and docs/settings.md.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/settings.hpp"

namespace fumo {

/// What a variable's text may be, and where it goes.
struct Syntax {
  std::string accepts;
  /// Tells whether the text, which is not empty, is acceptable.
  std::function<bool(Settings&, std::string_view)> read;
  /// Null for a variable that only overrides another, or that is read elsewhere.
  std::function<std::string(const Settings&)> show;
};

struct Variable {
  const char* name;
  Syntax syntax;
  const char* meaning;
  /// The default in words, where `show` would not give it.
  const char* usual = nullptr;

  /// Takes its value from the environment. Gives a message if that is bad, and otherwise nothing.
  std::string apply(Settings& settings) const;
};

/// Later ones override earlier ones.
const std::vector<Variable>& variables();

/// The settings with no variable of the table set.
Settings default_settings();

/// Of text such as "512M". Negative if it is no such text.
std::int64_t parse_byte_count(std::string_view text);

/// A message for each FUMO_ name in the environment that the table lacks.
std::vector<std::string> unknown_variables();

}  // namespace fumo
