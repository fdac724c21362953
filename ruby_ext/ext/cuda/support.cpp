#include "ruby_ext/ext/cuda/support.hpp"

namespace fumo::ruby {

std::string bytes_of_string(VALUE string) {
  VALUE converted = protect([&] { return rb_str_to_str(string); });
  std::string bytes(RSTRING_PTR(converted), RSTRING_LEN(converted));
  RB_GC_GUARD(converted);
  return bytes;
}

std::string text_of_string(VALUE string) {
  std::string text = bytes_of_string(string);
  if (text.find('\0') != std::string::npos) fail(ErrorKind::Argument, "string contains null byte");
  return text;
}

std::vector<std::string> texts_of_list(VALUE list) {
  if (!RB_TYPE_P(list, T_ARRAY)) fail(ErrorKind::Type, "an Array of Strings is needed here, not " + class_name(list));
  std::vector<std::string> texts;
  for (long i = 0; i < RARRAY_LEN(list); ++i) texts.push_back(text_of_string(rb_ary_entry(list, i)));
  return texts;
}

unsigned to_unsigned(VALUE value) {
  const int number = to_int32(value);
  if (number < 0) fail(ErrorKind::Argument, std::format("{} is negative", number));
  return static_cast<unsigned>(number);
}

}  // namespace fumo::ruby
