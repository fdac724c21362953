// Compiling, linking, loading and launching users' code.
#include <map>

#include "engine/collection.hpp"
#include "ruby_ext/ext/cuda/support.hpp"
#include "ruby_ext/ext/handle.hpp"
#include "ruby_ext/ext/scalar.hpp"
#include "runtime/cuda/user/code.hpp"
#include "runtime/cuda/user/compiler.hpp"
#include "templates/templates.hpp"

namespace fumo::ruby {
namespace {

struct LoadedModule : cuda::UserModule {
  using UserModule::UserModule;
  std::map<std::string, VALUE> function_handles;
};

/// Keeps its module loaded for the length of a launch.
struct LoadedFunction : cuda::UserFunction {
  LoadedFunction(std::shared_ptr<LoadedModule> loaded, const std::string& name)
      : UserFunction(*loaded, name), module(std::move(loaded)) {}
  std::shared_ptr<LoadedModule> module;
};

HandleTable<LoadedModule> user_modules("a module");
HandleTable<LoadedFunction> user_functions("a function of a module");
HandleTable<cuda::Linker> linkers("a link state");

VALUE nvrtc_version(VALUE /*gpu*/) {
  const auto [major, minor] = cuda::users_nvrtc().version();
  return rb_ary_new_from_args(2, INT2FIX(major), INT2FIX(minor));
}

VALUE best_architecture(VALUE /*gpu*/, VALUE card) {
  return INT2FIX(cuda::users_nvrtc().best_architecture(to_int32(card)));
}

VALUE kernel_template(VALUE /*gpu*/, VALUE name) { return utf8_string(template_text(text_of_string(name))); }

VALUE usual_cache_folder(VALUE /*gpu*/) { return utf8_string(settings().cache_dir); }

/// The name of the failure or nil, the log, the image, and the lowered names.
VALUE list_of_output(const jit::NvrtcOutput& output) {
  const VALUE names = rb_ary_new();
  for (const auto& name : output.lowered_names) rb_ary_push(names, utf8_string(name));
  const VALUE failure =
      output.result == NVRTC_SUCCESS ? Qnil : utf8_string(cuda::users_nvrtc().describe(output.result));
  return rb_ary_new_from_args(4, failure, utf8_string(output.log), binary_string(output.image), names);
}

VALUE compile_ptx(VALUE /*gpu*/, VALUE source, VALUE name, VALUE options, VALUE headers, VALUE header_names,
                  VALUE expressions) {
  return list_of_output(
      cuda::compile_to_ptx({text_of_string(source), text_of_string(name), texts_of_list(options),
                            texts_of_list(headers), texts_of_list(header_names), texts_of_list(expressions)}));
}

VALUE compile_cached(VALUE /*gpu*/, VALUE source, VALUE name, VALUE options, VALUE expressions, VALUE folder,
                     VALUE extra_key) {
  const jit::NvrtcProgram program{.source = text_of_string(source),
                                  .name = text_of_string(name),
                                  .options = texts_of_list(options),
                                  .name_expressions = texts_of_list(expressions)};
  const DiskCache cache = folder == Qnil ? DiskCache::configured() : DiskCache(text_of_string(folder));
  return list_of_output(cuda::compile_with_cache(program, cache, bytes_of_string(extra_key)));
}

template <cuda::UserModule::From From>
VALUE load_module(VALUE /*gpu*/, VALUE string) {
  const std::string text = From == cuda::UserModule::From::File ? text_of_string(string) : bytes_of_string(string);
  const Lock lock;
  return user_modules.add(std::make_shared<LoadedModule>(cuda::gpus().current(), From, text));
}

VALUE release_module(VALUE /*gpu*/, VALUE module) {
  const Lock lock;
  const auto loaded = user_modules.at(module);
  for (const auto& [name, handle] : loaded->function_handles) user_functions.release(handle);
  return user_modules.release(module);
}

VALUE find_function(VALUE /*gpu*/, VALUE module, VALUE string) {
  const std::string name = text_of_string(string);
  const Lock lock;
  const auto loaded = user_modules.at(module);
  auto& handles = loaded->function_handles;
  if (!handles.contains(name))
    handles.emplace(name, user_functions.add(std::make_shared<LoadedFunction>(loaded, name)));
  return handles.at(name);
}

VALUE read_global(VALUE /*gpu*/, VALUE module, VALUE string) {
  const std::string name = text_of_string(string);
  const Lock lock;
  return binary_string(user_modules.at(module)->read_global(name));
}

template <class T>
std::string bytes_of_value(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

cuda::UserArgument to_argument(VALUE value, VALUE access) {
  static const VALUE read = symbol("read");
  static const VALUE overwrite = symbol("overwrite");
  if (is_array(value)) {
    if (access == read) return Loan{array_of(value), Borrowing::Read};
    return Loan{writable(value), access == overwrite ? Borrowing::Overwrite : Borrowing::Write};
  }
  const VALUE plain = plain_number(value);
  if (RB_INTEGER_TYPE_P(plain)) return bytes_of_value(to_int64(plain));
  if (RB_FLOAT_TYPE_P(plain)) return bytes_of_value(RFLOAT_VALUE(plain));
  if (RB_TYPE_P(plain, T_STRING)) return bytes_of_string(plain);
  fail(ErrorKind::Type, "a kernel takes numeric arrays, Integers, Floats and packed Strings, not " + class_name(value));
}

/// `sizes` are the grid's three, the block's three, and the bytes of shared memory. An array is written unless its
/// place in `accesses` says :read or :overwrite.
VALUE launch_function(VALUE /*gpu*/, VALUE function, VALUE sizes, VALUE stream, VALUE values, VALUE accesses) {
  check(RB_TYPE_P(sizes, T_ARRAY) && RB_TYPE_P(values, T_ARRAY) && RB_TYPE_P(accesses, T_ARRAY), "a launch has lists");
  const auto size = [sizes](long i) { return to_unsigned(rb_ary_entry(sizes, i)); };
  const cuda::LaunchShape shape{{size(0), size(1), size(2)}, {size(3), size(4), size(5)}, size(6)};
  std::vector<cuda::UserArgument> arguments;
  for (long i = 0; i < RARRAY_LEN(values); ++i) {
    arguments.push_back(to_argument(rb_ary_entry(values, i), rb_ary_entry(accesses, i)));
  }
  // Its collection would be skipped if `lend` were not the first to take the lock.
  const Operation operation;
  const auto loaded = user_functions.at(function);
  loaded->launch(shape, *stream_of(stream, loaded->device()), arguments);
  return Qnil;
}

VALUE create_linker(VALUE /*gpu*/) {
  const Lock lock;
  return linkers.add(std::make_shared<cuda::Linker>(cuda::gpus().current().context()));
}

VALUE release_linker(VALUE /*gpu*/, VALUE linker) {
  const Lock lock;
  return linkers.release(linker);
}

VALUE link_data(VALUE /*gpu*/, VALUE linker, VALUE type, VALUE data, VALUE name) {
  const auto input = static_cast<CUjitInputType>(to_unsigned(type));
  std::string bytes = bytes_of_string(data);
  const std::string label = text_of_string(name);
  const Lock lock;
  linkers.at(linker)->add_data(input, std::move(bytes), label);
  return Qnil;
}

VALUE link_file(VALUE /*gpu*/, VALUE linker, VALUE type, VALUE path) {
  const auto input = static_cast<CUjitInputType>(to_unsigned(type));
  const std::string file = text_of_string(path);
  const Lock lock;
  linkers.at(linker)->add_file(input, file);
  return Qnil;
}

VALUE complete_link(VALUE /*gpu*/, VALUE linker) {
  const Lock lock;
  return binary_string(linkers.at(linker)->complete());
}

}  // namespace

void define_gpu_code(VALUE gpu) {
  define_singleton(gpu, "nvrtc_version", method<nvrtc_version>());
  define_singleton(gpu, "best_architecture", method<best_architecture>());
  define_singleton(gpu, "template", method<kernel_template>());
  define_singleton(gpu, "cache_folder", method<usual_cache_folder>());
  define_singleton(gpu, "compile_ptx", method<compile_ptx>());
  define_singleton(gpu, "compile_cached", method<compile_cached>());
  define_singleton(gpu, "load_image", method<load_module<cuda::UserModule::From::Image>>());
  define_singleton(gpu, "load_file", method<load_module<cuda::UserModule::From::File>>());
  define_singleton(gpu, "release_module", method<release_module>());
  define_singleton(gpu, "function", method<find_function>());
  define_singleton(gpu, "read_global", method<read_global>());
  define_singleton(gpu, "launch", method<launch_function>());
  define_singleton(gpu, "create_linker", method<create_linker>());
  define_singleton(gpu, "release_linker", method<release_linker>());
  define_singleton(gpu, "link_data", method<link_data>());
  define_singleton(gpu, "link_file", method<link_file>());
  define_singleton(gpu, "complete_link", method<complete_link>());
}

}  // namespace fumo::ruby
