// Gives each input to `parse` in the Ruby file that PARSERS names. The lines of Ruby that run are the coverage.
#include <ruby.h>
#include <ruby/debug.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <string_view>

namespace {

[[gnu::section("__libfuzzer_extra_counters"), gnu::used]] std::array<std::uint8_t, 1 << 16> steps;
std::size_t previous = 0;

void count_step(VALUE /*trace*/, void* /*context*/) {
  const std::size_t line = std::hash<std::string_view>()(rb_sourcefile()) + rb_sourceline() * 40503;
  ++steps[(line ^ previous) % steps.size()];
  previous = line >> 1;
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  ruby_init();
  // This sets up the load path, encodings and gems.
  std::array<const char*, 5> options{"ruby", "-r", std::getenv("PARSERS"), "-e", ""};
  int status = 0;
  if (ruby_executable_node(ruby_options(options.size(), const_cast<char**>(options.data())), &status) == 0)
    std::abort();
  // The fuzzer leaves alone any signal that has a handler.
  for (const int taken : {SIGABRT, SIGALRM, SIGBUS, SIGILL, SIGINT, SIGSEGV, SIGTERM}) std::signal(taken, SIG_DFL);
  rb_tracepoint_enable(rb_tracepoint_new(Qnil, RUBY_EVENT_LINE, count_step, nullptr));
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  previous = 0;
  int raised = 0;
  const auto parse = [](VALUE bytes) { return rb_funcall(rb_cObject, rb_intern("parse"), 1, bytes); };
  rb_protect(parse, rb_str_new(data, static_cast<long>(size)), &raised);
  if (raised == 0) return 0;
  rb_io_write(rb_stdout, rb_funcall(rb_errinfo(), rb_intern("full_message"), 0));
  rb_io_flush(rb_stdout);
  __builtin_trap();
}
