// sort, sort_index, argsort and median.
#include "engine/methods/sorting.hpp"

#include "engine/operations.hpp"
#include "ruby_ext/ext/numbers.hpp"
#include "ruby_ext/ext/numerics/along.hpp"
#include "ruby_ext/ext/numerics/numerics.hpp"

namespace fumo::ruby {
namespace {

VALUE sort(VALUE self, Args args) {
  const Along along = parse_along(self, args);
  const Updating updating({self});
  return deliver(space_of(self), sorted(snapshot(self), along.axes), {self});
}

VALUE sort_index(VALUE self, Args args) {
  const Along along = parse_along(self, args);
  return wrap_result(space_of(self), sorting_positions(snapshot(self), along.axes));
}

/// The last axis unless one is given. Nil, for the flattened array, differs from none.
VALUE argsort_axis(Args args) {
  static const std::array kNames{symbol("axis")};
  std::array<VALUE, 1> keyword{};
  const std::size_t given = args.size();
  take_keywords(args, kNames, keyword);
  check_arity(args, 0, 1);
  if (!args.empty()) return args[0];
  return given == 0 ? INT2FIX(-1) : keyword[0];
}

VALUE argsort(VALUE self, Args args) {
  const VALUE axis_argument = argsort_axis(args);
  const bool flat = NIL_P(axis_argument);
  const std::int64_t asked = flat ? 0 : to_int64(axis_argument);
  Array array = snapshot(self);
  if (flat) array = reshape(array, {array.size()});
  const int axis = checked_axis(asked, array.rank());
  if (array.size() == 0) fail(ErrorKind::Shape, "cannot reduce empty NArray");
  return wrap(space_of(self), sorting_places(array, axis_bit(axis)));
}

}  // namespace

void define_sorting(Namespace& space) {
  define_methods(space, {
                            {kReals, "sort", method<sort>()},
                            {kReals, "sort_index", method<sort_index>()},
                            {kReals, "argsort", method<argsort>()},
                            {kReals, "median", method<reduction<median>>()},
                        });
}

}  // namespace fumo::ruby
