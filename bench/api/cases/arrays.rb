# frozen_string_literal: true

# Views, creation, subscripts, arithmetic, reductions and builders.
module ApiBench
  # Facts, flags and views. `dup` and `reshape` are here because they share data until one side is written.
  dataless(:float, "shape size length total ndim rank empty? byte_size contiguous? fortran_contiguous? row_major? " \
                   "column_major? inplace? byte_swapped? host_order? little_endian? network_order? vacs_order? view " \
                   "flatten transpose reverse diagonal fliplr flipud rot90 inplace extract extract_cpu new_narray " \
                   "conj conjugate allocate inspect") { |x, name| x.a.send(name) }
  dataless(:float, "dup clone copy") { |x, name| x.a.send(name) }
  dataless(:float, "reshape") { |x| x.a.reshape(x.columns, x.rows) }
  dataless(:float, "reshape!") { |x| x.scratch.reshape!(x.columns, x.rows) }
  dataless(:float, "inplace! out_of_place! not_inplace!") { |x, name| x.handle.send(name) }
  dataless(:float, "free freeze") { |x, name| x.type.new(x.size).send(name) }
  dataless(:float, "swapaxes") { |x| x.a.swapaxes(0, 1) }
  dataless(:float, "expand_dims") { |x| x.a.expand_dims(1) }
  dataless(:float, "split vsplit hsplit") { |x, name| x.a.send(name, 2) }
  dataless(:float, "dsplit") { |x| x.cube.dsplit(1) }
  dataless(:float, "each_over_axis") { |x| x.a.each_over_axis { |row| row } }
  dataless(:float, "[] aref_cpu slice", "element") { |x, name| x.a.send(name, 1, 1) }
  dataless(:float, "[]", "ranges") { |x| x.a[1.., 0..-2] }
  dataless(:float, "[]=", "element") { |x| x.target[1, 1] = 0.5 }
  dataless(:float, "coerce") { |x| x.a.coerce(2.0) }
  dataless(:float, "coerce_cast") { |x| x.a.coerce_cast(x.type) }
  dataless(:float, "to_i to_f to_c") { |x, name| x.single.send(name) }
  dataless(:float, "debug_info") { |x| quietly { x.scratch.debug_info } }
  dataless(:float, "new allocate", on: :class) { |x, name| name == :new ? x.type.new(x.size) : x.type.allocate }
  dataless(:float, "byte_size inspect_rows inspect_cols profile alternative?", on: :class) { |x, n| x.type.send(n) }
  dataless(:float, "inspect_rows= inspect_cols= profile= srand", on: :class) { |x, name| x.type.send(name, 80) }
  dataless(:float, "debug=", on: :class) { |x| x.type.debug = false }
  dataless(:float, "upcast", on: :class) { |x| x.type.upcast(Integer) }
  dataless(:float, "asarray", on: :class) { |x| x.type.asarray(x.a) }

  # Creating and filling.
  timed(:float, "zeros ones eye", on: :class) { |x, name| x.type.send(name, x.rows, x.columns) }
  timed(:float, "linspace logspace", on: :class) { |x, name| x.type.send(name, 0, 1, x.size) }
  timed(:float, "cast array_shape array_type new_like", on: :class) { |x, name| x.type.send(name, x.list) }
  timed(:float, "[]", on: :class) { |x| x.type[*x.list] }
  timed(:float, "from_binary from_string", on: :class) { |x, name| x.type.send(name, x.bytes, x.shape) }
  timed(:integer, "parse", on: :class) { |x| x.type.parse(x.text) }
  timed(:float, "from_numo", on: :class) { |x| x.type.from_numo(x.numo) }
  timed(:float, "to_numo", "of arrays", on: :class) { |x| x.type.to_numo(x.a) }
  timed(:float, "triu_indices tril_indices diag_indices", on: :class) { |x, name| x.type.send(name, *x.shape) }
  timed(:float, "new_zeros new_ones triu_indices tril_indices diag_indices") { |x, name| x.a.send(name) }
  timed(:float, "new_fill") { |x| x.a.new_fill(2) }
  timed(:float, "seq indgen eye rand rand_norm triu! tril!") { |x, name| x.target.send(name) }
  timed(:integer, "seq rand") { |x, name| x.target.send(name, 100) }
  timed(:float, "logseq") { |x| x.target.logseq(0, 1.0 / x.size) }
  timed(:float, "fill") { |x| x.target.fill(0.5) }
  timed(:float, "store") { |x| x.target.store(x.a) }

  # Subscripts that move data.
  timed(:float, "[]", "rows") { |x| x.a[x.row_order, true].dup }
  timed(:float, "[]", "indices") { |x| x.a[x.flat_indices].dup }
  timed(:float, "[]", "mask") { |x| x.a[x.mask].dup }
  timed(:float, "at") { |x| x.a.at(x.row_indices, x.column_indices).dup }
  timed(:float, "[]=", "ranges") { |x| x.target.tap { |target| target[1.., true] = x.a[1.., true] } }
  timed(:float, "[]=", "indices") { |x| x.target.tap { |target| target[x.flat_indices] = x.flat } }
  timed(:float, "[]=", "mask") { |x| x.target.tap { |target| target[x.mask] = 0.5 } }

  # Element by element.
  timed(:float, "+ - * / % ** pow divmod copysign eq ne gt ge lt le > >= < <= nearly_eq close_to ==") do |x, name|
    x.a.send(name, x.b)
  end
  timed(:float, "* **", "number") { |x, name| x.a.send(name, 2) }
  timed(:float, "+", "row") { |x| x.a + x.row }
  timed(:float, "+", "in place") { |x| x.target.inplace + x.b }
  timed(:float, "-@ abs square sign reciprocal floor ceil round trunc rint isnan isinf isposinf isneginf isfinite " \
                "signbit modf deg2rad rad2deg") { |x, name| x.a.send(name) }
  timed(:float, "clip") { |x| x.a.clip(0.25, 0.75) }
  timed(:float, "poly") { |x| x.a.poly(1, 2, 3) }
  timed(:float, "cast_to") { |x| x.a.cast_to(x.xm::Int32) }
  timed(:float, "maximum minimum", "of arrays", on: :class) { |x, name| x.type.send(name, x.a, x.b) }
  timed(:integer, "+ * / % divmod & | ^ eq") { |x, name| x.a.send(name, x.b) }
  timed(:integer, "<< >> **") { |x, name| x.a.send(name, x.small_integers) }
  timed(:integer, "~ abs") { |x, name| x.a.send(name) }
  timed(:complex, "+ * /") { |x, name| x.a.send(name, x.b) }
  timed(:complex, "abs real imag arg angle conj im") { |x, name| x.a.send(name) }
  timed(:complex, "real= imag= set_real set_imag") { |x, name| x.target.tap { |target| target.send(name, x.reals) } }
  timed(:bit, "& | ^ eq") { |x, name| x.a.send(name, x.b) }
  timed(:bit, "~") { |x| ~x.a }
  timed(:float, "sqrt cbrt exp exp2 exp10 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh " \
                "asinh atanh sinc erf erfc frexp", on: :math) { |x, name| x.xm::NMath.send(name, x.a) }
  timed(:float, "acosh", on: :math) { |x| x.xm::NMath.acosh(x.above_one) }
  timed(:float, "atan2 hypot", on: :math) { |x, name| x.xm::NMath.send(name, x.a, x.b) }
  timed(:float, "ldexp", on: :math) { |x| x.xm::NMath.ldexp(x.a, x.small_integers) }
  timed(:complex, "sqrt exp log sin", on: :math) { |x, name| x.xm::NMath.send(name, x.a) }

  # Reductions, scans and sorts.
  timed(:float, "sum prod mean var stddev rms min max minmax ptp min_index max_index argmin argmax median cumsum " \
                "cumprod sort sort_index argsort trace") { |x, name| x.a.send(name) }
  [0, 1].each do |axis|
    timed(:float, "sum var max argmax cumsum sort", "axis #{axis}") { |x, name| x.a.send(name, axis: axis) }
  end
  timed(:double, "kahan_sum") { |x| x.a.kahan_sum }
  timed(:float, "percentile") { |x| x.a.percentile(30) }
  timed(:integer, "sum max mean cumsum sort") { |x, name| x.a.send(name) }
  timed(:integer, "bincount") { |x| x.flat.bincount }
  timed(:complex, "sum") { |x| x.a.sum }
  timed(:bit, "all? any? none? count count_1 count_true count_0 count_false count_cpu count_1_cpu count_true_cpu " \
              "count_0_cpu count_false_cpu where where2") { |x, name| x.a.send(name) }
  timed(:bit, "mask") { |x| x.a.mask(x.reals).dup }

  # Products and builders.
  timed(:float, "mulsum inner concatenate append") { |x, name| x.a.send(name, x.b) }
  timed(:float, "dot", "vector") { |x| x.a.dot(x.row) }
  timed(:float, "dot", "matrix") { |x| x.a.dot(x.tall) }
  timed(:float, "outer") { |x| x.row.outer(x.row) }
  timed(:float, "kron") { |x| x.a.kron(x.corner) }
  timed(:float, "cov") { |x| x.wide.cov }
  timed(:float, "diag") { |x| x.row.diag }
  timed(:float, "triu tril diff") { |x, name| x.a.send(name) }
  timed(:float, "tile repeat delete") { |x, name| x.a.send(name, 2) }
  timed(:float, "repeat", "counts") { |x| x.a.repeat(x.counts, axis: 0) }
  timed(:float, "delete", "columns") { |x| x.a.delete([0, 1], 1) }
  timed(:float, "insert") { |x| x.a.insert(1, 0.5) }
  timed(:float, "insert", "rows") { |x| x.a.insert([0, 1], x.row, axis: 0) }
  timed(:float, "concatenate hstack vstack dstack column_stack", "of arrays", on: :class) do |x, name|
    x.type.send(name, [x.a, x.b])
  end
end
