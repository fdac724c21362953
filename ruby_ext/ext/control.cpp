// Fumo's module functions, and what the engine needs from Ruby's threads and collector.
#include <array>
#include <vector>

#include "engine/lock.hpp"
#include "engine/operations.hpp"
#include "engine/sites.hpp"
#include "ruby_ext/ext/methods.hpp"
#include "ruby_ext/ext/scalar.hpp"
#include "ruby_ext/ext/tools/conversions.hpp"
#include "ruby_ext/ext/tools/tools.hpp"

// After the binding's headers, which set Ruby's up.
#include <ruby/debug.h>
#include <ruby/thread.h>

namespace fumo::ruby {
namespace {

thread_local bool lacks_gvl = false;

/// Ruby does not start the work while an interrupt is pending, and handles none here.
bool try_without_gvl(void (*work)(void*), void* context) {
  struct Task {
    void (*work)(void*);
    void* context;
  } task{work, context};
  const auto run = [](void* pointer) -> void* {
    const auto* given = static_cast<Task*>(pointer);
    lacks_gvl = true;
    given->work(given->context);
    lacks_gvl = false;
    return pointer;
  };
  return rb_thread_call_without_gvl2(run, &task, nullptr, nullptr) != nullptr;
}

/// In the middle of a flush no interrupt may run, so skipped work runs with the GVL.
void run_blocking_work(void (*work)(void*), void* context) {
  if (!try_without_gvl(work, context)) work(context);
}

/// The lock's holder needs the GVL back, so a wait must never keep it.
void wait_for_lock(void (*work)(void*), void* context) {
  while (!try_without_gvl(work, context)) {
    protect([] {
      rb_thread_check_ints();
      return Qnil;
    });
  }
}

bool may_collect() {
  if (RTEST(rb_gc_disable())) return false;
  rb_gc_enable();
  return true;
}

/// Unlike `GC.start`, this leaves finalizers and interrupts for later.
void collect_all() {
  if (may_collect()) rb_gc();
}

void collect_young() {
  if (!may_collect()) return;
  protect([] {
    const VALUE options = rb_hash_new();
    rb_hash_aset(options, symbol("full_mark"), Qfalse);
    rb_hash_aset(options, symbol("immediate_sweep"), Qtrue);
    return rb_funcallv_kw(rb_mGC, rb_intern("start"), 1, &options, RB_PASS_KEYWORDS);
  });
}

/// The folder of the gem's Ruby files, whose frames are not the user's.
std::string& library_folder() {
  static std::string folder;
  return folder;
}

bool is_users(std::string_view path) { return !path.starts_with(library_folder()) && !path.starts_with("<internal:"); }

/// Reads the call stack without running Ruby code.
std::string running_line() {
  if (lacks_gvl) return "";
  // Unlike the frames below, this also names code that was evaluated from a string, as in irb.
  if (const char* path = rb_sourcefile(); path != nullptr && is_users(path)) {
    return std::string(path) + ':' + std::to_string(rb_sourceline());
  }
  constexpr int kFrames = 32;
  std::array<VALUE, kFrames> frames{};
  std::array<int, kFrames> lines{};
  const int count = rb_profile_frames(0, kFrames, frames.data(), lines.data());
  for (int i = 0; i < count; ++i) {
    const VALUE path = rb_profile_frame_path(frames[i]);
    if (!RB_TYPE_P(path, T_STRING) || lines[i] == 0 || !is_users(text_of(path))) continue;
    return text_of(path) + ':' + std::to_string(lines[i]);
  }
  return "";
}

VALUE set_library_folder(VALUE /*tools*/, VALUE folder) {
  library_folder() = text_of(folder) + '/';
  set_site_finder(running_line);
  return Qnil;
}

VALUE evaluate_all(VALUE /*fumo*/, Args args) {
  evaluate(arrays_among(args, "Fumo.eval"));
  return Qnil;
}

VALUE wait_for_device(VALUE /*fumo*/) {
  synchronize();
  return Qnil;
}

VALUE stats(VALUE /*fumo*/) {
  const Counters now = read_counters();
  const VALUE table = rb_hash_new();
#define FUMO_COUNTER_ENTRY(name) rb_hash_aset(table, symbol(#name), LL2NUM(now.name));
  FUMO_COUNTERS(FUMO_COUNTER_ENTRY)
#undef FUMO_COUNTER_ENTRY
  return table;
}

VALUE fork_between_operations(VALUE /*process*/, Args args) {
  const Lock lock;
  return protect([&] { return rb_call_super(static_cast<int>(args.size()), args.data()); });
}

VALUE backend_name(VALUE /*fumo*/) { return symbol(runs_on_gpu() ? "cuda" : "cpu"); }

}  // namespace

std::vector<Array> arrays_among(Args values, const char* method) {
  std::vector<Array> arrays;
  arrays.reserve(values.size());
  for (const VALUE value : values) {
    if (is_array(value)) {
      if (is_allocated(array_of(value))) arrays.push_back(array_of(value));
    } else if (is_scalar(value)) {
      if (auto pending = pending_value(value)) arrays.push_back(std::move(*pending));
    } else if (number_kind(value) == NumberKind::None && !is_robject(value)) {
      fail(ErrorKind::Type, method + std::string(" takes arrays and numbers, not ") + class_name(value));
    }
  }
  return arrays;
}

void define_control(VALUE fumo) {
  set_hooks({.blocking = run_blocking_work,
             .waiting = wait_for_lock,
             .collect_young = collect_young,
             .collect_all = collect_all});
  rb_define_class_under(fumo, "BackendError", rb_eRuntimeError);
  rb_define_class_under(fumo, "InternalError", rb_eRuntimeError);
  define_singleton(fumo, "eval", method<evaluate_all>());
  define_singleton(fumo, "synchronize", method<wait_for_device>());
  define_singleton(fumo, "stats", method<stats>());
  define_singleton(fumo, "backend", method<backend_name>());

  const VALUE forking = rb_define_module_under(rb_define_module_under(fumo, "Native"), "Forking");
  define(forking, "_fork daemon", method<fork_between_operations>());
  rb_prepend_module(rb_singleton_class(rb_mProcess), forking);

  const VALUE tools = rb_define_module_under(rb_define_module_under(fumo, "Native"), "Tools");
  define_singleton(tools, "library_folder=", method<set_library_folder>());
  define_upkeep(tools);
  define_watching(tools);
}

}  // namespace fumo::ruby
