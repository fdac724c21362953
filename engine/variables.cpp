#include "engine/variables.hpp"

#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <format>
#include <optional>
#include <ranges>

namespace fumo {
namespace {

std::string listed(const auto& words) {
  return words | std::views::join_with(std::string_view(", ")) | std::ranges::to<std::string>();
}

std::string_view environment(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? "" : text;
}

std::optional<std::int64_t> number_within(std::string_view text, std::int64_t least, std::int64_t most) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || value < least || value > most) return std::nullopt;
  return value;
}

/// The names are in the order of the field's values.
template <class Choice>
Syntax one_of(Choice Settings::* field, const std::vector<std::string_view>& names) {
  return {std::format("one of {}", listed(names)),
          [=](Settings& settings, std::string_view text) {
            const auto found = std::ranges::find(names, text);
            if (found != names.end()) settings.*field = static_cast<Choice>(found - names.begin());
            return found != names.end();
          },
          [=](const Settings& settings) { return std::string(names[static_cast<std::size_t>(settings.*field)]); }};
}

Syntax on_or_off(bool Settings::* field) {
  Syntax syntax = one_of(field, {"0", "1"});
  syntax.accepts = "0 or 1";
  return syntax;
}

Syntax whole_number(std::int64_t Settings::* field, std::int64_t least, std::int64_t most) {
  return {std::format("a whole number from {} to {}", least, most),
          [=](Settings& settings, std::string_view text) {
            const auto value = number_within(text, least, most);
            settings.*field = value.value_or(settings.*field);
            return value.has_value();
          },
          [=](const Settings& settings) { return std::to_string(settings.*field); }};
}

Syntax byte_count(std::int64_t Settings::* field) {
  static constexpr std::string_view kUnits = "KMGT";
  return {"a number of bytes, which may end in K, M, G or T",
          [=](Settings& settings, std::string_view text) {
            const auto value = parse_byte_count(text);
            if (value >= 0) settings.*field = value;
            return value >= 0;
          },
          [=](const Settings& settings) {
            std::int64_t value = settings.*field;
            std::string_view unit;
            for (std::size_t next = 0; next < kUnits.size() && value != 0 && value % 1024 == 0; value /= 1024) {
              unit = kUnits.substr(next++, 1);
            }
            return std::format("{}{}", value, unit);
          }};
}

Syntax any_text(std::string Settings::* field, const char* accepts) {
  return {accepts,
          [=](Settings& settings, std::string_view text) {
            settings.*field = text;
            return true;
          },
          [=](const Settings& settings) { return settings.*field; }};
}

/// As Cumo reads its switches.
Syntax cumo_switch(void (*set)(Settings&, bool)) {
  return {"off, no, false or 0, in any case; anything else is on",
          [=](Settings& settings, std::string_view text) {
            const auto says = [&](const char* word) { return strcasecmp(std::string(text).c_str(), word) == 0; };
            set(settings, std::ranges::none_of(std::array{"off", "no", "false", "0"}, says));
            return true;
          },
          nullptr};
}

/// For a variable that the front end reads.
Syntax elsewhere(const char* accepts) {
  return {accepts, [](Settings&, std::string_view) { return true; }, nullptr};
}

std::vector<Variable> list_variables() {
  using S = Settings;
  // clang-format off
  return {
    {"CUMO_COMPATIBLE_MODE", cumo_switch([](S&, bool) {}),
     "Makes Cumo's reductions and subscripts give Ruby numbers, as Numo's do", "OFF"},
    {"CUMO_SHOW_WARNING",
     cumo_switch([](S& s, bool on) { s.wait_warnings = on ? WaitWarnings::Once : WaitWarnings::Off; }),
     "As FUMO_WARN_WAITS=once", "OFF"},
    {"CUMO_SHOW_WARNING_ONCE",
     cumo_switch([](S& s, bool on) {
       if (!on && s.wait_warnings != WaitWarnings::Off) s.wait_warnings = WaitWarnings::Always;
     }),
     "When off, CUMO_SHOW_WARNING warns every time", "ON"},
    {"CUMO_MEMORY_POOL", cumo_switch([](S& s, bool on) { s.memory_pool = on; }),
     "As FUMO_MEMORY_POOL", "ON"},
    {"CUMO_CACHE_DIR", elsewhere("a folder"), "Where a program's own CUDA kernels are kept; see cuda.md", "unset"},
    {"CUMO_CACHE_SAVE_CUDA_SOURCE", elsewhere("0 or 1"), "Keeps their source there too", "0"},
    {"CUMO_DUMP_CUDA_SOURCE_ON_ERROR", elsewhere("0 or 1"), "Prints the source of one that does not compile", "0"},
    {"CUMO_ALLOW_TF32", cumo_switch([](S& s, bool on) { s.allow_tf32 = on; }), "As FUMO_ALLOW_TF32", "OFF"},
    {"CUMO_CUDNN_MAX_WORKSPACE_SIZE", byte_count(&S::cudnn_workspace), "As FUMO_CUDNN_MAX_WORKSPACE_SIZE"},

    {"FUMO_BACKEND", one_of(&S::backend, {"auto", "cuda", "cpu"}),
     "Where kernels run. `auto` takes a GPU if one is usable"},
    {"FUMO_JIT", one_of(&S::jit, {"auto", "always", "never"}),
     "The CPU's tier. `always` and `never` make even tiny operations lazy, then compile or interpret them"},
    {"FUMO_THREADS", whole_number(&S::threads, 0, 1024),
     "Threads for CPU kernels and for compiling. 0 takes every core that the process may use"},
    {"FUMO_HOST_LIMIT", whole_number(&S::host_limit, 0, std::int64_t{1} << 30),
     "A GPU run computes on the host what has up to this many elements and is already there"},
    {"FUMO_MEMORY_LIMIT", byte_count(&S::memory_limit),
     "The most memory for arrays on a GPU, or on the host in a CPU run. 0 is no limit"},
    {"FUMO_MEMORY_POOL", on_or_off(&S::memory_pool), "Keeps freed device memory for reuse"},
    {"FUMO_ALLOW_TF32", on_or_off(&S::allow_tf32),
     "Lets a GPU round the operands of SFloat matrix products and convolutions to TF32"},
    {"FUMO_CUDNN_MAX_WORKSPACE_SIZE", byte_count(&S::cudnn_workspace),
     "The scratch memory within which a convolution's algorithm is chosen; see neural.md"},
    {"FUMO_LLVM_PATH", any_text(&S::llvm_path, "a file"), "LLVM's shared library", "an installed one"},

    {"FUMO_FUSION", on_or_off(&S::fusion), "0 makes one kernel of each operation"},
    {"FUMO_FUSION_DEPTH", whole_number(&S::fusion_depth, 4, 16384),
     "A chain of pending operations is computed once it is about this long"},
    {"FUMO_FUSION_COST", whole_number(&S::fusion_cost, 1, 100000),
     "The most work for one element in a kernel. An addition costs 1, a division 6 and a math function 16"},

    {"FUMO_CACHE", on_or_off(&S::cache), "0 neither reads nor writes compiled kernels on disk"},
    {"FUMO_CACHE_DIR", any_text(&S::cache_dir, "a folder"), "Where compiled kernels are kept",
     "$XDG_CACHE_HOME/fumo or ~/.cache/fumo"},
    {"FUMO_CACHE_SIZE", byte_count(&S::cache_size), "Past this, the kernels that were used longest ago are removed"},
    {"FUMO_CACHE_READ_DIRS", any_text(&S::cache_read_dirs, "folders, with colons between"),
     "More caches, which are searched first and never written"},
    {"FUMO_RECORD", any_text(&S::record, "a file"), "A manifest, to which the process adds the kernels that it needs"},
    {"FUMO_RECORD_FOR", one_of(&S::record_for, {"auto", "cuda", "cpu"}),
     "The back end whose flushes a recording on the CPU follows exactly. `auto` is `cuda` unless FUMO_JIT is set"},

    {"FUMO_LOG", one_of(&S::log_level, {"trace", "debug", "info", "warn", "off"}),
     "What goes to standard error. `debug` gives a line for each flush and launch"},
    {"FUMO_DUMP_DIR", any_text(&S::dump_dir, "a folder"), "Gets the source of each kernel that is compiled or loaded"},
    {"FUMO_WARN_WAITS", one_of(&S::wait_warnings, {"0", "1", "once"}),
     "Warns at each wait for the device, or once for each line"},
    {"FUMO_NVTX", on_or_off(&S::nvtx), "Puts an NVTX range around each launch, compile and wait", "1 under Nsight"},
  };
  // clang-format on
}

}  // namespace

std::int64_t parse_byte_count(std::string_view text) {
  const auto unit = text.empty() ? std::string_view::npos : std::string_view("KMGTkmgt").find(text.back());
  const int shift = unit == std::string_view::npos ? 0 : 10 * static_cast<int>(unit % 4 + 1);
  if (shift != 0) text.remove_suffix(1);
  const auto count = number_within(text, 0, std::int64_t{1} << (60 - shift));
  return count ? *count << shift : -1;
}

std::string Variable::apply(Settings& settings) const {
  const std::string_view text = environment(name);
  if (text.empty() || syntax.read(settings, text)) return "";
  return std::format("{} is \"{}\", but must be {}", name, text, syntax.accepts);
}

const std::vector<Variable>& variables() {
  static const auto& table = *new std::vector<Variable>(list_variables());
  return table;
}

Settings default_settings() {
  Settings usual;
  if (const auto cache = environment("XDG_CACHE_HOME"); cache.starts_with('/')) {
    usual.cache_dir = std::format("{}/fumo", cache);
  } else if (const auto home = environment("HOME"); !home.empty()) {
    usual.cache_dir = std::format("{}/.cache/fumo", home);
  }
  // Nsight's tools set this for the process that they launch.
  usual.nvtx = !environment("NVTX_INJECTION64_PATH").empty();
  return usual;
}

std::vector<std::string> unknown_variables() {
  std::vector<std::string_view> known;
  for (const Variable& variable : variables()) {
    if (std::string_view(variable.name).starts_with("FUMO_")) known.emplace_back(variable.name);
  }
  std::vector<std::string> messages;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string_view name = text.substr(0, text.find('='));
    if (!name.starts_with("FUMO_") || std::ranges::count(known, name) != 0) continue;
    messages.push_back(std::format("{} is not a setting, and is ignored; Fumo reads {}", name, listed(known)));
  }
  return messages;
}

}  // namespace fumo
