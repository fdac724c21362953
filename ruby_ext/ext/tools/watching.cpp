// Starting and ending the watchers behind Fumo.explain and Fumo.profile. Ruby holds each by a number, and ends it in
// an `ensure`, so no C++ frame lives across the user's block.
#include <map>

#include "engine/capture.hpp"
#include "engine/lock.hpp"
#include "engine/plan/graph_fields.hpp"
#include "engine/profiler.hpp"
#include "ruby_ext/ext/tools/conversions.hpp"
#include "ruby_ext/ext/tools/tools.hpp"
#include "runtime/explain.hpp"

namespace fumo::ruby {
namespace {

std::map<std::int64_t, std::unique_ptr<Observer>>& watchers() {
  static auto& running = *new std::map<std::int64_t, std::unique_ptr<Observer>>;
  return running;
}

template <class Watcher, class... Options>
VALUE start_watcher(Options... options) {
  const Lock lock;
  const std::int64_t number = watchers().empty() ? 0 : watchers().rbegin()->first + 1;
  watchers()[number] = std::make_unique<Watcher>(options...);
  return plain_value(number);
}

/// Hold the lock.
template <class Watcher>
Watcher& watcher_numbered(VALUE number) {
  const auto found = watchers().find(whole_number_of(number));
  auto* watcher = found == watchers().end() ? nullptr : dynamic_cast<Watcher*>(found->second.get());
  if (watcher == nullptr) fail(ErrorKind::Argument, "no such watcher is running");
  return *watcher;
}

VALUE start_capture(VALUE /*tools*/) { return start_watcher<Capture>(); }
VALUE start_profiler(VALUE /*tools*/, VALUE keeps_events) { return start_watcher<Profiler>(RTEST(keeps_events)); }

VALUE stop_watcher(VALUE /*tools*/, VALUE number) {
  const Lock lock;
  watchers().erase(whole_number_of(number));
  return Qnil;
}

VALUE row_value(const Profile::Row& row) {
  constexpr std::array kKinds{"launch", "compile", "wait"};
  return Record()
      .with_object("kind", symbol(kKinds.at(static_cast<std::size_t>(row.kind))))
      .with("name", row.name)
      .with("lines", row.sites)
      .with("count", row.count)
      .with("bytes", row.bytes)
      .with("seconds", row.seconds);
}

VALUE event_value(const Profile::Event& event) {
  return rb_ary_new_from_args(4, plain_value(event.row), plain_value(event.device), plain_value(event.start),
                              plain_value(event.seconds));
}

VALUE read_profile(VALUE /*tools*/, VALUE number) {
  Profile profile;
  {
    const Lock lock;
    profile = watcher_numbered<Profiler>(number).finish();
  }
  return Record()
      .with("seconds", profile.seconds)
      .with_object("rows", list_value(profile.rows, row_value))
      .with_object("events", list_value(profile.events, event_value));
}

VALUE nodes_value(const CapturedFlush& flush) {
  const std::vector<NodeFields> fields = fields_of(flush.graph);
  std::size_t id = 0;
  return list_value(flush.graph.nodes, [&](const FlushNode& node) -> VALUE {
    std::vector<int> operands;
    for (const FlushEdge& edge : node.edges) {
      if (edge.source >= 0) operands.push_back(edge.source);
    }
    Record record;
    record.with("id", id).with("kind", kNodeKindNames[static_cast<std::size_t>(node.kind)]);
    if (node.kind == NodeKind::Map || node.kind == NodeKind::Reduce) record.with("operation", info(node.op).name);
    if (node.kind == NodeKind::Call) record.with("operation", name_of(node.routine));
    record.with("dtype", info(node.dtype).name).with("shape", dims_in(flush.graph, fields[id].shape));
    return record.with("operands", operands).with("line", flush.sites[id++]);
  });
}

VALUE step_value(const ExplainedStep& step) {
  Record record;
  record.with("name", step.name).with("kind", step.kind).with("extents", step.extents).with("bytes", step.bytes);
  record.with("source", step.source).with("why_no_analysis", step.why_no_analysis);
  if (step.threads != 0) record.with("threads", step.threads).with("width", step.width);
  record.with_object("members", list_value(step.members, [](const Member& member) -> VALUE {
                       return Record().with("id", member.node).with("cut", member.cut);
                     }));
  if (!step.analysis) return record;
  return record.with_object("llvm", Record()
                                        .with("instructions", step.analysis->instructions)
                                        .with("vector_operations", step.analysis->vector_operations)
                                        .with("vector_width", step.analysis->vector_width));
}

/// After the capture's number and a back end come the arrays whose pending work is to be added.
VALUE read_capture(VALUE /*tools*/, Args args) {
  check_arity(args, 2, args.size() + 2);
  const Target target = target_named(args[1]);
  const std::vector<Array> arrays = arrays_among(args.subspan(2), "Fumo.explain");
  std::vector<CapturedFlush> flushes;
  {
    const Lock lock;
    auto& capture = watcher_numbered<Capture>(args[0]);
    capture.add_pending(arrays);
    flushes = std::exchange(capture.flushes, {});
  }
  return list_value(flushes, [&](const CapturedFlush& flush) -> VALUE {
    return Record()
        .with("runs", flush.runs)
        .with_object("nodes", nodes_value(flush))
        .with_object("kernels", list_value(explain(flush.graph, target), step_value));
  });
}

}  // namespace

void define_watching(VALUE tools) {
  define_singleton(tools, "start_capture", method<start_capture>());
  define_singleton(tools, "start_profiler", method<start_profiler>());
  define_singleton(tools, "read_capture", method<read_capture>());
  define_singleton(tools, "read_profile", method<read_profile>());
  define_singleton(tools, "stop", method<stop_watcher>());
}

}  // namespace fumo::ruby
