"""CuPy's side of layouts.rb, which sends a case a line and reads back its seconds."""

import functools
import json
import sys
import time

try:
    import cupy
except ImportError:
    sys.exit()

DTYPES = {"HFloat": cupy.float16, "SFloat": cupy.float32, "DFloat": cupy.float64}
# A case that takes this long is timed once.
SLOW = 0.002


def shuffle(count):
    return cupy.arange(count) * 1_000_003 % count


def scatter(x, order, target):
    target[order] = x


OPERATIONS = {
    "map": lambda x, *_: x * 2 + 1,
    "cast": lambda x, *_: x.astype(cupy.int32, order="C"),
    "sum": lambda x, *_: x.sum(),
    "argmax_first": lambda x, *_: x.argmax(0),
    "argmax_last": lambda x, *_: x.argmax(-1),
    "cumsum_first": lambda x, *_: x.cumsum(0),
    "cumsum_last": lambda x, *_: x.cumsum(-1),
    "sort": lambda x, *_: cupy.sort(x),
    "gather": lambda x, order, _: x[order],
    "scatter": scatter,
}


@functools.lru_cache(1)
def inputs(view, shape, dtype):
    """An indexed view is a gather here, so each input is a function."""
    base_shape = {
        "transposed": shape[::-1],
        "offset": [extent + 1 for extent in shape],
        "stepped": [*shape[:-1], shape[-1] * 2],
    }.get(view, shape)
    base, order = cupy.random.rand(*base_shape).astype(DTYPES[dtype]), shuffle(shape[0])
    take = {
        "contiguous": lambda: base,
        "transposed": lambda: base.T,
        "reversed": lambda: cupy.flip(base),
        "offset": lambda: base[(slice(1, None),) * len(shape)],
        "stepped": lambda: base[..., ::2],
        "indexed": lambda: base[order],
    }[view]
    return take, order, cupy.zeros(shape, DTYPES[dtype])


def seconds(step, count):
    cupy.cuda.runtime.deviceSynchronize()
    start = time.perf_counter()
    for _ in range(count):
        step()
    cupy.cuda.runtime.deviceSynchronize()
    return (time.perf_counter() - start) / count


def run(case):
    take, *others = inputs(case["view"], tuple(case["shape"]), case["type"])
    name = case["operation"]
    operation = OPERATIONS.get(name, lambda x, *_: x.sum(tuple(map(int, name.removeprefix("sum_")))))

    def step():
        operation(take(), *others)

    step()
    once = seconds(step, 1)
    return once if once > SLOW else min(seconds(step, 4) for _ in range(3))


print("CuPy", flush=True)
for line in sys.stdin:
    print(run(json.loads(line)), flush=True)
