"""PyTorch's side of library.rb, which sends a case a line and reads back its milliseconds and checksum."""

import json
import math
import sys
import time

try:
    import torch
    from torch.nn import functional
except ImportError:
    sys.exit()

DEVICE, SECONDS = sys.argv[1], float(sys.argv[2])
DTYPES = {"HFloat": torch.float16, "BFloat": torch.bfloat16, "SFloat": torch.float32, "DFloat": torch.float64}
OPERATIONS = {
    "dot": torch.matmul,
    "softmax": lambda x: torch.softmax(x, 1),
    "layer_norm": lambda x, gain, bias: functional.layer_norm(x, gain.shape, gain, bias),
    "conv": lambda x, w, stride, pad: functional.conv2d(x, w, stride=stride, padding=pad),
}


def noise(seed, shape):
    i = torch.arange(math.prod(shape), device=DEVICE)
    return (((i * i * 31 + i * 7919 + seed * 104_729) % 1_000_003).float() / 1_000_003.0 - 0.5).reshape(shape)


def checksum(result):
    return (result.flatten().double() ** 2 * (noise(7, [result.numel()]) + 0.5)).sum().item()


def seconds_per_step(step, count):
    start = time.perf_counter()
    for _ in range(count):
        step()
    if DEVICE == "cuda":
        torch.cuda.synchronize()
    return (time.perf_counter() - start) / count


def run(case):
    inputs = [noise(seed, shape).to(DTYPES[case["dtype"]]) for seed, shape in enumerate(case["shapes"])]

    def step():
        return OPERATIONS[case["name"]](*inputs, **case["options"])

    estimate = min(seconds_per_step(step, 2) for _ in range(16))
    count = min(max(math.ceil(SECONDS / 5 / estimate), 2), 1000)
    median = sorted(seconds_per_step(step, count) for _ in range(5))[2]
    return [median * 1e3, checksum(step())]


torch.backends.cuda.matmul.allow_tf32 = False
torch.backends.cudnn.allow_tf32 = False
print(f"PyTorch {torch.__version__} ({torch.cuda.get_device_name() if DEVICE == 'cuda' else 'CPU'})", flush=True)
for line in sys.stdin:
    print(json.dumps(run(json.loads(line))), flush=True)
