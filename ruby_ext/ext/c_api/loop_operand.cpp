#include "ruby_ext/ext/c_api/loop_operand.hpp"

#include <format>
#include <vector>

namespace fumo::ruby {
namespace {

struct RootLists {
  std::vector<VALUE> single;
  std::vector<std::vector<VALUE>> runs;
};

void mark_roots(void* data) {
  const auto& lists = *static_cast<RootLists*>(data);
  for (const VALUE object : lists.single) rb_gc_mark(object);
  for (const auto& run : lists.runs) {
    for (const VALUE object : run) rb_gc_mark(object);
  }
}

void free_roots(void* data) { delete static_cast<RootLists*>(data); }

/// It claims no write barrier, because C code stores objects without one.
const rb_data_type_t kRootsType{
    .wrap_struct_name = "Fumo::Roots",
    .function = {.dmark = mark_roots, .dfree = free_roots, .dsize = nullptr, .dcompact = nullptr, .reserved{}},
    .parent = nullptr,
    .data = nullptr,
    .flags = RUBY_TYPED_FREE_IMMEDIATELY,
};

RootLists& lists_of(VALUE holder) { return *static_cast<RootLists*>(RTYPEDDATA_DATA(holder)); }

}  // namespace

Roots::Roots() : holder_(rb_data_typed_object_wrap(0, new RootLists, &kRootsType)) {}

VALUE Roots::keep(VALUE object) { return lists_of(holder_).single.emplace_back(object); }

std::span<VALUE> Roots::keep_elements(VALUE list) {
  const VALUE* first = RARRAY_CONST_PTR(list);
  return lists_of(holder_).runs.emplace_back(first, first + RARRAY_LEN(list));
}

LoopOperand::LoopOperand(VALUE array, int inner_rank, bool written, Roots& roots)
    : object(roots.keep(array)), outer(shape_holder(array).array.shape), written_(written) {
  if (inner_rank < 0 || inner_rank > outer.size()) {
    // The misspelling is Numo's.
    fail(ErrorKind::Dimension,
         std::format("requires >= {}-dimensioal array while {}-dimensional array is given", inner_rank, outer.size()));
  }
  for (; inner.size() < inner_rank; outer.pop_back()) inner.insert(0, outer.back());
  if (is_robject(array)) {
    if (written) send(array, "writable_cells");
    data = reinterpret_cast<char*>(roots.keep_elements(send(array, "elements")).data());
    return;
  }
  const Array elements = array_for_c(array);
  check_access(array, !written, written);
  loan_ = std::make_unique<HostLoan>(elements);
  data = loan_->data();
  element_bytes = size_of(elements.dtype);
}

void LoopOperand::write_back() const {
  if (!written_) return;
  if (loan_) return loan_->write_back();
  const std::int64_t count = element_count(outer) * element_count(inner);
  send(object, "write", {rb_ary_new_from_values(count, reinterpret_cast<const VALUE*>(data))});
}

}  // namespace fumo::ruby
