#include "ruby_ext/ext/boundary.hpp"

#include <algorithm>
#include <format>
#include <new>
#include <string_view>

#include "ruby_ext/ext/namespace.hpp"

namespace fumo::ruby {
namespace {

struct Failure {
  int jump = 0;
  ErrorKind kind = ErrorKind::Internal;
  std::string message;
  Library library = Library::None;
};

thread_local Failure failure;

VALUE array_error(VALUE self, const char* name) {
  const Namespace* space = &namespace_of(self);
  for (const Namespace& other : namespaces()) {
    if (space->narray == Qnil) space = &other;
  }
  return space->narray == Qnil ? rb_eRuntimeError : rb_const_get(space->narray, rb_intern(name));
}

VALUE library_error(ErrorKind kind, Library library) {
  if (kind == ErrorKind::Memory) return rb_path2class("Fumo::CUDA::OutOfMemoryError");
  switch (library) {
    case Library::Driver: return rb_path2class("Fumo::CUDA::DriverError");
    case Library::Nvrtc: return rb_path2class("Fumo::CUDA::NVRTCError");
    case Library::Cublas: return rb_path2class("Fumo::CUDA::CublasError");
    case Library::Cudnn: return rb_path2class("Fumo::CUDA::CUDNNError");
    default: return rb_path2class("Fumo::CUDA::RuntimeError");
  }
}

VALUE error_class(VALUE self, ErrorKind kind, Library library) {
  if (library != Library::None) return library_error(kind, library);
  switch (kind) {
    case ErrorKind::Argument: return rb_eArgError;
    case ErrorKind::Cast: return array_error(self, "CastError");
    case ErrorKind::Dimension: return array_error(self, "DimensionError");
    case ErrorKind::Index: return rb_eIndexError;
    case ErrorKind::Operation: return array_error(self, "OperationError");
    case ErrorKind::Range: return rb_eRangeError;
    case ErrorKind::Runtime: return rb_eRuntimeError;
    case ErrorKind::Shape: return array_error(self, "ShapeError");
    case ErrorKind::Type: return rb_eTypeError;
    case ErrorKind::Value: return array_error(self, "ValueError");
    case ErrorKind::ZeroDivision: return rb_eZeroDivError;
    case ErrorKind::Memory: return rb_eNoMemError;
    case ErrorKind::Backend: return rb_path2class("Fumo::BackendError");
    case ErrorKind::Internal: break;
  }
  return rb_path2class("Fumo::InternalError");
}

[[noreturn]] void fail_keyword(VALUE keywords, std::span<const VALUE> names) {
  const VALUE unknown = send(keywords, "keys");
  for (const VALUE name : names) send(unknown, "delete", {name});
  const VALUE text = send(rb_ary_entry(unknown, 0), "inspect");
  fail(ErrorKind::Argument, "unknown keyword: " + std::string(RSTRING_PTR(text), RSTRING_LEN(text)));
}

}  // namespace

VALUE send(VALUE receiver, ID name, Args args) {
  return protect([&] { return rb_funcallv(receiver, name, static_cast<int>(args.size()), args.data()); });
}

VALUE send(VALUE receiver, const char* name, std::initializer_list<VALUE> args) {
  return send(receiver, rb_intern(name), Args(args.begin(), args.size()));
}

VALUE forward_to(VALUE receiver, Args args) {
  const ID name = rb_frame_this_func();
  const int keywords = rb_keyword_given_p() != 0 && !args.empty() && RB_TYPE_P(args.back(), T_HASH) ? 1 : 0;
  return protect([&] { return rb_funcallv_kw(receiver, name, static_cast<int>(args.size()), args.data(), keywords); });
}

void fail_with(VALUE error_class, const std::string& message) {
  protect([&]() -> VALUE { rb_raise(error_class, "%s", message.c_str()); });
  fail_internally("raise does not return");
}

void fail_arity(std::size_t given, std::size_t least, std::size_t most) {
  const std::string expected = least == most ? std::to_string(least) : std::format("{}..{}", least, most);
  fail(ErrorKind::Argument, std::format("wrong number of arguments (given {}, expected {})", given, expected));
}

void take_keywords(Args& args, std::span<const VALUE> names, std::span<VALUE> values) {
  std::ranges::fill(values, Qnil);
  if (args.empty() || !RB_TYPE_P(args.back(), T_HASH) || rb_keyword_given_p() == 0) return;
  const VALUE keywords = args.back();
  args = args.first(args.size() - 1);
  std::size_t left = RHASH_SIZE(keywords);
  for (std::size_t i = 0; i < names.size() && left > 0; ++i) {
    const VALUE value = rb_hash_lookup2(keywords, names[i], Qundef);
    if (value == Qundef) continue;
    values[i] = value;
    --left;
  }
  if (left > 0) fail_keyword(keywords, names);
}

std::string class_name(VALUE object) { return rb_obj_classname(object); }

void define(VALUE owner, const char* names, Method body) {
  for (std::string_view rest = names; !rest.empty();) {
    const std::string_view name = rest.substr(0, rest.find(' '));
    const ID id = rb_intern2(name.data(), static_cast<long>(name.size()));
    // The parentheses avoid a macro that wants the arity at compile time.
    (rb_define_method_id)(owner, id, reinterpret_cast<VALUE (*)(ANYARGS)>(body.entry), body.arity);
    rest.remove_prefix(std::min(rest.size(), name.size() + 1));
  }
}

void detail::note_failure() noexcept {
  try {
    throw;
  } catch (const Jump& jump) {
    failure.jump = jump.state;
  } catch (const Error& error) {
    failure = {0, error.kind(), error.what(), error.library()};
  } catch (const std::bad_alloc&) {
    failure = {0, ErrorKind::Memory, "out of memory"};
  } catch (const std::exception& error) {
    failure = {0, ErrorKind::Internal, error.what()};
  }
}

void detail::raise_failure(VALUE self) {
  if (failure.jump != 0) rb_jump_tag(failure.jump);
  const ErrorKind kind = failure.kind;
  const Library library = failure.library;
  const VALUE message = rb_utf8_str_new(failure.message.data(), static_cast<long>(failure.message.size()));
  rb_exc_raise(rb_exc_new_str(error_class(self, kind, library), message));
}

}  // namespace fumo::ruby
