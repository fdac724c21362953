// na_ndloop: casts the inputs, makes the outputs, and calls a C function at each point of their outer axes.
#include <algorithm>
#include <cstdarg>
#include <format>
#include <vector>

#include "ruby_ext/ext/c_api/loop_operand.hpp"

namespace fumo::ruby {
namespace {

class NdLoop {
 public:
  NdLoop(const ndfunc_t& function, void* opt_ptr, VALUE arguments)
      : function_(function), arguments_(roots_.keep_elements(arguments)) {
    check_arity(arguments_, function.nin, function.nin);
    loop_.option = Qnil;
    loop_.opt_ptr = opt_ptr;
    loop_.err_type = Qfalse;
    operands_.reserve(function.nin + function.nout);
  }

  VALUE run() {
    for (int i = 0; i < function_.nin; ++i) add_input(function_.ain[i], arguments_[i]);
    for (int i = 0; i < function_.nout; ++i) add_output(i);
    if (element_count(outer_) != 0) {
      describe_operands();
      visit_points();
    }
    for (const LoopOperand& operand : operands_) operand.write_back();
    return results();
  }

 private:
  /// Where an operand's part lies at each point, in bytes, and the function's view of that part.
  struct Walk {
    Dims strides;
    std::vector<na_loop_iter_t> axes;
  };

  [[nodiscard]] bool has_flag(unsigned flag) const { return (function_.flag & flag) != 0; }

  void add_input(const ndfunc_arg_in_t& input, VALUE& argument) {
    if (input.type == fumo_sym_option) loop_.option = argument;
    if (input.type == fumo_sym_option || input.type == fumo_sym_init) return;
    if (RB_SYMBOL_P(input.type)) fail(ErrorKind::Argument, "na_ndloop takes no symbol but sym_init and sym_option");
    if (RB_TYPE_P(input.type, T_CLASS) && rb_obj_class(argument) != input.type) {
      argument = send(input.type, "cast", {argument});
    }
    stretch_outer(operands_.emplace_back(argument, input.dim, input.type == Qtrue, roots_).outer);
  }

  void stretch_outer(const Dims& shape) {
    while (outer_.size() < shape.size()) outer_.insert(0, 1);
    for (int axis = shape.size() - 1, at = outer_.size() - 1; axis >= 0; --axis, --at) {
      if (shape[axis] == 1) continue;
      if (outer_[at] != 1 && outer_[at] != shape[axis]) {
        fail(ErrorKind::Shape, std::format("shape1[{}](={}) != shape2[{}](={})", at, outer_[at], axis, shape[axis]));
      }
      outer_[at] = shape[axis];
    }
  }

  void add_output(int number) {
    const ndfunc_arg_out_t& output = function_.aout[number];
    Dims shape = outer_;
    for (const auto extent : shape_from_c(output.dim, output.shape)) shape.push_back(extent);
    const VALUE klass = output_class(output.type);
    VALUE array = number == 0 && has_flag(NDF_INPLACE) ? marked_input(klass, shape) : Qnil;
    if (array == Qnil) array = new_array(klass, shape);
    for (int i = 0; i < function_.nin; ++i) {
      if (function_.ain[i].type == fumo_sym_init && function_.ain[i].dim == number)
        send(array, "store", {arguments_[i]});
    }
    operands_.emplace_back(array, output.dim, true, roots_);
  }

  [[nodiscard]] VALUE output_class(VALUE type) const {
    if (!RB_FIXNUM_P(type)) return type;
    const long input = RB_FIX2LONG(type);
    if (input < 0 || input >= function_.nin) fail(ErrorKind::Argument, "an output has the class of no input");
    return rb_obj_class(arguments_[input]);
  }

  [[nodiscard]] VALUE marked_input(VALUE klass, const Dims& shape) const {
    for (const LoopOperand& input : operands_) {
      const Handle& handle = shape_holder(input.object);
      if (handle.inplace && rb_obj_class(input.object) == klass && handle.array.shape == shape) return input.object;
    }
    return Qnil;
  }

  void describe_operands() {
    for (const LoopOperand& operand : operands_) loop_.ndim = std::max(loop_.ndim, operand.inner.size());
    const bool hands_over_last = has_flag(NDF_HAS_LOOP) && loop_.ndim == 0 && !outer_.empty();
    counts_.assign(loop_.ndim + 1, 1);
    walks_.reserve(operands_.size());
    for (LoopOperand& operand : operands_) {
      const Walk& walk = walks_.emplace_back(walk_of(operand));
      if (hands_over_last) {
        walks_.back().axes[0].step = walk.strides.back();
        operand.inner = {outer_.back()};
      }
      described_.push_back({operand.object, operand.element_bytes, operand.data, operand.inner.size(),
                            reinterpret_cast<std::size_t*>(operand.inner.begin()), walks_.back().axes.data()});
    }
    if (hands_over_last) {
      counts_[0] = static_cast<std::size_t>(outer_.back());
      outer_.pop_back();
      loop_.ndim = 1;
    }
    loop_.narg = static_cast<int>(described_.size());
    loop_.args = described_.data();
    loop_.n = counts_.data();
  }

  [[nodiscard]] Walk walk_of(const LoopOperand& operand) const {
    Walk walk{Dims(outer_.size()), std::vector<na_loop_iter_t>(operand.inner.size() + 1)};
    std::int64_t bytes = operand.element_bytes;
    for (int axis = operand.inner.size() - 1; axis >= 0; bytes *= operand.inner[axis--]) walk.axes[axis].step = bytes;
    for (int axis = operand.outer.size() - 1, at = outer_.size() - 1; axis >= 0; bytes *= operand.outer[axis--], --at) {
      if (operand.outer[axis] != 1) walk.strides[at] = bytes;
    }
    return walk;
  }

  void visit_points() {
    Dims point(outer_.size());
    protect([&] {
      do {
        function_.func(&loop_);
      } while (!RTEST(loop_.err_type) && advance(point));
      return Qnil;
    });
    if (RTEST(loop_.err_type)) fail_with(loop_.err_type, "error in NArray operation");
  }

  bool advance(Dims& point) {
    for (int axis = point.size() - 1; axis >= 0; --axis) {
      const std::int64_t move = point[axis] + 1 < outer_[axis] ? 1 : -point[axis];
      point[axis] += move;
      for (Walk& walk : walks_) walk.axes[0].pos += move * walk.strides[axis];
      if (move == 1) return true;
    }
    return false;
  }

  [[nodiscard]] VALUE result(const LoopOperand& output) const {
    const bool extracts = has_flag(NDF_EXTRACT) && shape_holder(output.object).array.rank() == 0;
    return extracts ? send(output.object, "extract") : output.object;
  }

  [[nodiscard]] VALUE results() const {
    if (function_.nout <= 1) return function_.nout == 0 ? Qnil : result(operands_.back());
    const VALUE list = rb_ary_new_capa(function_.nout);
    for (const LoopOperand& output : std::span(operands_).last(function_.nout)) rb_ary_push(list, result(output));
    return list;
  }

  const ndfunc_t& function_;
  Roots roots_;
  std::span<VALUE> arguments_;
  std::vector<LoopOperand> operands_;
  Dims outer_;

  std::vector<Walk> walks_;
  std::vector<na_loop_args_t> described_;
  std::vector<std::size_t> counts_;
  na_loop_t loop_{};
};

VALUE list_of_arguments(int count, std::va_list arguments) {
  const VALUE list = rb_ary_new_capa(count);
  for (int i = 0; i < count; ++i) rb_ary_push(list, va_arg(arguments, VALUE));
  return list;
}

}  // namespace
}  // namespace fumo::ruby

VALUE fumo_ndloop4(ndfunc_t* function, void* opt_ptr, VALUE arguments) {
  Check_Type(arguments, T_ARRAY);
  return fumo::ruby::called_from_c([&] { return fumo::ruby::NdLoop(*function, opt_ptr, arguments).run(); });
}

VALUE fumo_ndloop2(ndfunc_t* function, VALUE arguments) { return fumo_ndloop4(function, nullptr, arguments); }

VALUE fumo_ndloop3(ndfunc_t* function, void* opt_ptr, int count, ...) {
  std::va_list arguments;
  va_start(arguments, count);
  const VALUE list = fumo::ruby::list_of_arguments(count, arguments);
  va_end(arguments);
  return fumo_ndloop4(function, opt_ptr, list);
}

VALUE fumo_ndloop(ndfunc_t* function, int count, ...) {
  std::va_list arguments;
  va_start(arguments, count);
  const VALUE list = fumo::ruby::list_of_arguments(count, arguments);
  va_end(arguments);
  return fumo_ndloop4(function, nullptr, list);
}
