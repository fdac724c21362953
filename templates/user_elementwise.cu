// A user's operation, applied at each point. It follows user_prelude.cu.
// clang-format off

struct _Indexer {
  long long count;
  __device__ long long size() const { return count; }
};

struct _Inputs {
  $inputs
};

// A thread takes up to this many points, a grid apart, and loads them all before it computes, so that enough loads
// are under way to fill the bus.
constexpr int _kPoints = $points;

extern "C" __global__ void __launch_bounds__($threads) $name($parameters, const _Axes<$rank, $arrays> _axes,
                                                             const _Indexer _ind) {
  const long long _first = (long long)blockIdx.x * $threads + threadIdx.x;
  const long long _step = (long long)gridDim.x * $threads;
  _Inputs _loaded[_kPoints];
#pragma unroll
  for (int _turn = 0; _turn < _kPoints; ++_turn) {
    const long long i = _first + _turn * _step;
    if (i < _ind.count) _loaded[_turn] = {$loads};
  }
#pragma unroll
  for (int _turn = 0; _turn < _kPoints; ++_turn) {
    const long long i = _first + _turn * _step;
    if (i >= _ind.count) break;
    $bindings
    // So that `return`, `continue` and `break` end just this point.
    [&] {
      do {
$operation
        ;
      } while (false);
    }();
  }
}
