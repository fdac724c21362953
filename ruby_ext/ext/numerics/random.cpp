// rand, rand_norm and srand.
#include "engine/methods/random.hpp"

#include <random>

#include "engine/operations.hpp"
#include "ruby_ext/ext/numbers.hpp"
#include "ruby_ext/ext/numerics/along.hpp"
#include "ruby_ext/ext/numerics/numerics.hpp"

namespace fumo::ruby {
namespace {

/// `rand(high)` or `rand(low, high)`. Floats may leave both out.
VALUE fill_uniform(VALUE self, Args args) {
  const DType dtype = array_of(self).dtype;
  check_arity(args, is_integer(dtype) ? 1 : 0, 2);
  const VALUE first = optional_argument(args, 0);
  const VALUE second = optional_argument(args, 1);
  Number low = Number::from_int(dtype, 0);
  Number high = Number::from_double(dtype, 1, 1);
  if (!NIL_P(second)) {
    low = to_number(first, dtype);
    high = to_number(second, dtype);
  } else if (!NIL_P(first) || is_integer(dtype)) {
    high = to_number(first, dtype);
  }
  const Array target = writable(self);
  assign(target, random_uniform(target.shape, low, high));
  return self;
}

VALUE fill_normal(VALUE self, Args args) {
  check_arity(args, 0, 2);
  const Number mean = to_number(args.empty() ? INT2FIX(0) : args[0], array_of(self).dtype);
  const double deviation = args.size() < 2 ? 1 : to_double(args[1]);
  const Array target = writable(self);
  assign(target, random_normal(target.shape, mean, deviation));
  return self;
}

VALUE seed(VALUE /*self*/, Args args) {
  check_arity(args, 0, 1);
  if (args.empty()) {
    std::random_device entropy;
    seed_random(std::uniform_int_distribution<std::uint64_t>()(entropy));
  } else {
    seed_random(to_number(args[0], DType::UInt64).as<std::uint64_t>());
  }
  return Qnil;
}

}  // namespace

void define_random(Namespace& space) {
  define_methods(space, {{kNumeric, "rand", method<fill_uniform>()}, {kInexact, "rand_norm", method<fill_normal>()}});
  define_singleton(space.narray, "srand", method<seed>());
}

}  // namespace fumo::ruby
