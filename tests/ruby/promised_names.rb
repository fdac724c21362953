# frozen_string_literal: true

# The names that Numo and Cumo promise, by the dtypes that have them.
module PromisedNames
  INTEGERS = %i[Int8 Int16 Int32 Int64 UInt8 UInt16 UInt32 UInt64].freeze
  FLOATS = %i[SFloat DFloat].freeze
  COMPLEXES = %i[SComplex DComplex].freeze
  REALS = (INTEGERS + FLOATS).freeze
  NUMBERS = (REALS + COMPLEXES).freeze
  ALL = [:Bit, *NUMBERS, :RObject].freeze

  INSTANCE_METHODS = {
    ALL => %i[
      shape size length total ndim rank empty? byte_size contiguous? fortran_contiguous? row_major? column_major?
      debug_info allocate free dup clone copy freeze new_narray new_zeros new_ones new_fill [] []= slice at extract
      store fill view flatten transpose swapaxes expand_dims reverse diagonal fliplr flipud rot90 split hsplit vsplit
      dsplit reshape reshape! inplace inplace! inplace? out_of_place! not_inplace! cast_to coerce coerce_cast to_a
      to_i to_f to_c == eq each each_with_index each_over_axis inspect format format_to_a marshal_dump marshal_load
      byte_swapped? host_order? little_endian? network_order? vacs_order? append concatenate insert delete tile repeat
      diag triu triu! tril tril! diag_indices triu_indices tril_indices dot inner outer kron trace diff cov percentile
      argsort deg2rad rad2deg mean var stddev rms
    ],
    [:Bit, *NUMBERS] => %i[to_binary to_string store_binary swap_byte hton to_network to_vacs to_host to_swapped],
    [*NUMBERS, :RObject] => %i[
      + - * / ** pow -@ abs square sign reciprocal conj conjugate im floor ceil round trunc ne nearly_eq close_to sum
      prod cumsum cumprod mulsum poly seq indgen eye rand map map_with_index
    ],
    NUMBERS => %i[rint],
    [*REALS, :RObject] => %i[% divmod gt ge lt le > >= < <= clip min max minmax ptp min_index max_index argmin argmax],
    REALS => %i[sort sort_index median],
    [:Bit, *INTEGERS, :RObject] => %i[& | ^ ~],
    [*INTEGERS, :RObject] => %i[<< >>],
    INTEGERS => %i[bincount],
    [*FLOATS, *COMPLEXES, :RObject] => %i[isnan isinf isposinf isneginf isfinite logseq],
    FLOATS + COMPLEXES => %i[copysign rand_norm],
    FLOATS => %i[signbit modf],
    %i[DFloat DComplex] => %i[kahan_sum],
    COMPLEXES => %i[real imag arg angle real= imag= set_real set_imag],
    %i[Bit] => %i[all? any? none? count_true count_1 count count_false count_0 where where2 mask]
  }.freeze

  CLASS_METHODS = {
    ALL => %i[
      new [] cast asarray zeros ones eye linspace logspace new_like parse concatenate hstack vstack dstack column_stack
      diag_indices tril_indices triu_indices array_shape array_type upcast byte_size srand inspect_rows inspect_rows=
      inspect_cols inspect_cols= debug= profile profile= alternative?
    ],
    [:Bit, *NUMBERS] => %i[from_binary from_string],
    [*REALS, :RObject] => %i[maximum minimum]
  }.freeze

  CONSTANTS = {
    ALL => %i[
      VERSION ALTERNATIVE CastError DimensionError OperationError ShapeError ValueError ELEMENT_BIT_SIZE
      ELEMENT_BYTE_SIZE CONTIGUOUS_STRIDE UPCAST
    ],
    NUMBERS => %i[MIN MAX],
    FLOATS + COMPLEXES => %i[EPSILON Math]
  }.freeze

  HOST_READS = {
    ALL => %i[aref_cpu extract_cpu to_numo],
    %i[Bit] => %i[count_true_cpu count_1_cpu count_cpu count_false_cpu count_0_cpu]
  }.freeze

  COMPLEX_MATH = %i[
    sqrt cbrt exp exp2 exp10 log log2 log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh sinc
  ].freeze
  REAL_MATH = (COMPLEX_MATH + %i[atan2 hypot erf erfc expm1 log1p ldexp frexp]).freeze
end
