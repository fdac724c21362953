// What the parts of Fumo::Native::GPU share.
#pragma once

#include <format>
#include <memory>
#include <unordered_map>
#include <vector>

#include "ruby_ext/ext/devices.hpp"
#include "ruby_ext/ext/numbers.hpp"
#include "runtime/cuda/gpus.hpp"
#include "runtime/cuda/user/stream.hpp"

namespace fumo::ruby {

/// Objects that Ruby knows by an Integer, as Cumo's low-level calls do. No number is used twice, so a stale or
/// made-up one is an argument error. Use it under the engine's lock.
template <class T>
class HandleTable {
 public:
  explicit HandleTable(const char* kind) : kind_(kind) {}

  VALUE add(std::shared_ptr<T> object) {
    objects_.emplace(++last_, std::move(object));
    return LL2NUM(last_);
  }

  /// Shared, since a finalizer may release the handle in any collection.
  [[nodiscard]] std::shared_ptr<T> at(VALUE handle) const {
    if (!RB_INTEGER_TYPE_P(handle)) {
      fail(ErrorKind::Type, std::format("the handle of {} is an Integer, not {}", kind_, class_name(handle)));
    }
    const auto found = RB_FIXNUM_P(handle) ? objects_.find(RB_FIX2LONG(handle)) : objects_.end();
    if (found == objects_.end()) fail(ErrorKind::Argument, std::format("not the handle of {} that exists", kind_));
    return found->second;
  }

  VALUE release(VALUE handle) {
    const auto object = at(handle);
    objects_.erase(RB_FIX2LONG(handle));
    return Qnil;
  }

 private:
  const char* kind_;
  // Never destroyed, since the driver may have shut down by then.
  std::unordered_map<long, std::shared_ptr<T>>& objects_ = *new std::unordered_map<long, std::shared_ptr<T>>;
  long last_ = 0;
};

/// The handle 0 is the null stream of `device`.
std::shared_ptr<cuda::Stream> stream_of(VALUE handle, cuda::Device& device);

// These may run Ruby code, so call them before taking the lock.
std::string bytes_of_string(VALUE string);
/// An argument error if it has a NUL, at which C would stop reading.
std::string text_of_string(VALUE string);
std::vector<std::string> texts_of_list(VALUE list);
/// From 0 to 2^31 - 1.
unsigned to_unsigned(VALUE value);

inline VALUE binary_string(std::string_view bytes) { return rb_str_new(bytes.data(), static_cast<long>(bytes.size())); }
inline VALUE utf8_string(std::string_view text) { return rb_utf8_str_new(text.data(), static_cast<long>(text.size())); }

}  // namespace fumo::ruby
