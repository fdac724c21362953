// A user's reduction. It follows user_prelude.cu.
//
// A block serves `lanes` outputs, and its threads that serve one output share that output's points. Where outputs
// are few, the grid's rows share them too, and a second launch folds the rows' partial results. The order depends
// only on shapes and strides.
// clang-format off

using _type_reduce = $reduce_type;

__device__ __forceinline__ _type_reduce _identity() {
  return _type_reduce($widen(
$identity
  ));
}

struct _Work {
  long long outputs;
  long long points;  // Of each output.
  int lanes;         // A power of two.
  int across;        // Whether neighbouring threads take neighbouring outputs, rather than neighbouring points.
  int stage;
  int unused;
};

enum _Stage { _kOnly, _kFirst, _kSecond };

extern "C" __global__ void __launch_bounds__($threads) $name($parameters, _type_reduce* _partials,
                                                             const _Axes<$kept_rank, $arrays> _kept,
                                                             const _Axes<$reduced_rank, $arrays> _reduced,
                                                             const _Work _work) {
  const auto _combine = [&](const _type_reduce a, const _type_reduce b) {
    return _type_reduce(
$reduce
    );
  };
  const int _sharers = $threads / _work.lanes;
  const int _lane = _work.across ? threadIdx.x % _work.lanes : threadIdx.x / _sharers;
  const int _rank = _work.across ? threadIdx.x / _work.lanes : threadIdx.x % _sharers;
  const long long _output = (long long)blockIdx.x * _work.lanes + _lane;
  const bool _active = _output < _work.outputs;
  const _Index _first = blockIdx.y * _sharers + _rank;
  const _Index _step = gridDim.y * _sharers;
  const _Index _points = _active ? _work.points : 0;

  _type_reduce _sum = _identity();
  if (_work.stage == _kSecond) {
    for (_Index _point = _first; _point < _points; _point += _step) {
      _sum = _combine(_sum, _partials[_point * _work.outputs + _output]);
    }
  } else {
#pragma unroll 4
    for (_Index _point = _first; _point < _points; _point += _step) {
      $loads
      _sum = _combine(_sum, _type_reduce(
$map
      ));
    }
  }

  __shared__ _type_reduce _sums[$threads];
  const int _apart = _work.across ? _work.lanes : 1;
  for (int _half = _sharers / 2; _half > 0; _half /= 2) {
    _sums[threadIdx.x] = _sum;
    __syncthreads();
    if (_rank < _half) _sum = _combine(_sum, _sums[threadIdx.x + _half * _apart]);
    __syncthreads();
  }
  if (_rank != 0 || !_active) return;
  if (_work.stage == _kFirst) {
    _partials[blockIdx.y * _work.outputs + _output] = _sum;
    return;
  }
  const _type_reduce a = _sum;
  $bindings
$post_map
  ;
}
