template <class Index>
struct Wrapped {
  Index row, column;
};

// The point at the same place in memory, if the column is less than a row out of range. Rows are clamped.
template <class Index>
__device__ __forceinline__ Wrapped<Index> wrap(Index row, Index column, Index height, Index width) {
  const Index carry = column < 0 ? -1 : column >= width ? 1 : 0;
  return {greater<Index>(lesser<Index>(row + carry, height - 1), 0), column - carry * width};
}
