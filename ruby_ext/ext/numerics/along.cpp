#include "ruby_ext/ext/numerics/along.hpp"

#include "ruby_ext/ext/numbers.hpp"

namespace fumo::ruby {

std::int64_t given_axis(Args args, std::size_t fixed, VALUE keyword, std::int64_t usual) {
  check_arity(args, fixed, keyword == Qnil ? fixed + 1 : fixed);
  const VALUE axis = args.size() > fixed ? args[fixed] : keyword;
  return axis == Qnil ? usual : to_int64(axis);
}

std::int64_t take_axis(Args args, std::size_t fixed, std::int64_t usual) {
  static const std::array kNames{symbol("axis")};
  VALUE keyword = Qnil;
  take_keywords(args, kNames, {&keyword, 1});
  return given_axis(args, fixed, keyword, usual);
}

}  // namespace fumo::ruby
