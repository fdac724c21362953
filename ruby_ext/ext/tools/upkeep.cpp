// What the fumo command needs: manifests, offline compiles, the disk cache, the settings and the machine.
#include "engine/lock.hpp"
#include "engine/variables.hpp"
#include "kernel_cache/disk_cache.hpp"
#include "ruby_ext/ext/tools/conversions.hpp"
#include "ruby_ext/ext/tools/tools.hpp"
#include "runtime/offline.hpp"

namespace fumo::ruby {
namespace {

/// `manifests` is an Array of names and texts, in turn.
std::vector<RecordedGraph> graphs_in(VALUE manifests) {
  if (!RB_TYPE_P(manifests, T_ARRAY)) fail(ErrorKind::Type, "expected an Array, not " + class_name(manifests));
  std::vector<RecordedGraph> graphs;
  for (long i = 0; i < RARRAY_LEN(manifests); i += 2) {
    const auto more = parse_manifest(text_of(rb_ary_entry(manifests, i + 1)), text_of(rb_ary_entry(manifests, i)));
    graphs.insert(graphs.end(), more.begin(), more.end());
  }
  return graphs;
}

VALUE manifest_header(VALUE /*tools*/) { return plain_value(kManifestHeader); }

VALUE graph_texts(VALUE /*tools*/, VALUE manifests) {
  return list_value(graphs_in(manifests), [](const RecordedGraph& graph) { return plain_value(to_text(graph)); });
}

VALUE kernel_sources(VALUE /*tools*/, VALUE manifests, VALUE target) {
  return list_value(sources_for(graphs_in(manifests), target_named(target)), [](const KernelSource& source) -> VALUE {
    return Record().with("text", source.text).with("origin", source.origin);
  });
}

VALUE precompile_source(VALUE /*tools*/, VALUE source, VALUE architecture) {
  const std::string text = text_of(source);
  const auto number = static_cast<int>(whole_number_of(architecture));
  bool compiled = false;
  blocking([&] { compiled = precompile(text, number); });
  return plain_value(compiled);
}

VALUE gpu_architectures(VALUE /*tools*/) { return plain_value(cuda::architectures()); }

VALUE findings(VALUE /*tools*/) {
  return list_value(survey_machine(), [](const Finding& finding) -> VALUE {
    return Record().with("name", finding.name).with("found", finding.found).with("detail", finding.detail);
  });
}

/// The folder counts even while the cache is off, so that it can be looked at and cleared.
DiskCache own_cache() { return DiskCache(settings().cache_dir, settings().cache_size); }

VALUE cache_settings(VALUE /*tools*/) {
  const Settings& current = settings();
  return Record().with("folder", current.cache_dir).with("enabled", current.cache).with("capacity", current.cache_size);
}

VALUE cache_entries(VALUE /*tools*/, VALUE reads) {
  const DiskCache cache = own_cache();
  return list_value(cache.entries(), [&](const CacheEntry& entry) -> VALUE {
    Record record;
    record.with("file", entry.name).with("bytes", entry.bytes).with("used", entry.used).with("foreign", entry.foreign);
    try {
      if (RTEST(reads)) record.with("label", cache.label_of(entry));
    } catch (const std::runtime_error& fault) {
      record.with("fault", fault.what());
    }
    return record;
  });
}

VALUE trim_cache(VALUE /*tools*/, VALUE room) {
  own_cache().trim(whole_number_of(room));
  return Qnil;
}

VALUE require_writable_cache(VALUE /*tools*/) {
  DiskCache::configured().require_writable();
  return Qnil;
}

VALUE byte_count_of(VALUE /*tools*/, VALUE text) {
  const std::int64_t count = parse_byte_count(text_of(text));
  return count < 0 ? Qnil : plain_value(count);
}

/// A bad value is reported in its row, so this works where `settings` would throw.
VALUE variable_rows(VALUE /*tools*/) {
  const Settings usual;
  Settings current = default_settings();
  return list_value(variables(), [&](const Variable& variable) -> VALUE {
    const auto& show = variable.syntax.show;
    const std::string fault = variable.apply(current);
    return Record()
        .with("name", variable.name)
        .with("value", show ? show(current) : "")
        .with("default", variable.usual != nullptr ? variable.usual : show(usual))
        .with("accepts", variable.syntax.accepts)
        .with("meaning", variable.meaning)
        .with("fault", fault);
  });
}

VALUE unknown_names(VALUE /*tools*/) { return plain_value(unknown_variables()); }

}  // namespace

Target target_named(VALUE name) {
  if (name != symbol("cpu") && name != symbol("cuda")) fail(ErrorKind::Argument, "the back ends are :cpu and :cuda");
  return name == symbol("cpu") ? Target::Cpu : Target::Cuda;
}

void define_upkeep(VALUE tools) {
  define_singleton(tools, "manifest_header", method<manifest_header>());
  define_singleton(tools, "graph_texts", method<graph_texts>());
  define_singleton(tools, "kernel_sources", method<kernel_sources>());
  define_singleton(tools, "precompile", method<precompile_source>());
  define_singleton(tools, "gpu_architectures", method<gpu_architectures>());
  define_singleton(tools, "findings", method<findings>());
  define_singleton(tools, "cache_settings", method<cache_settings>());
  define_singleton(tools, "cache_entries", method<cache_entries>());
  define_singleton(tools, "trim_cache", method<trim_cache>());
  define_singleton(tools, "require_writable_cache", method<require_writable_cache>());
  define_singleton(tools, "byte_count", method<byte_count_of>());
  define_singleton(tools, "variables", method<variable_rows>());
  define_singleton(tools, "unknown_variables", method<unknown_names>());
}

}  // namespace fumo::ruby
