"""Triton's kernels on the tensors of any PyTorch. The argument chooses what to run."""

import sys

import torch
import triton
import triton.language as tl

DEVICE = triton.runtime.driver.active.get_active_torch_device()


@triton.jit
def gather(out, values, stride, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    taken = tl.load(values + offsets * stride)  # with gaps
    tl.store(out + offsets, taken)  # without a mask


@triton.jit
def total(out, values, BLOCK: tl.constexpr):
    block = tl.load(values + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK))
    added = tl.sum(block)  # in Triton's own file
    tl.store(out, added)  # by every program


@triton.jit
def count(counts, divisor, BLOCK: tl.constexpr):
    offsets = tl.arange(0, BLOCK)
    places = counts + offsets // divisor
    tl.store(places, tl.load(places, offsets < 99) + 1, offsets < 99)


@triton.jit
def bump(counter):
    tl.store(counter, tl.load(counter) + 1)


@triton.autotune(
    [triton.Config({"STRIDE": stride}) for stride in (32, 1, 8)], key=[], reset_to_zero=["out"]
)
@triton.jit
def accumulate(out, values, STRIDE: tl.constexpr):
    offsets = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    tl.store(out + offsets, tl.load(out + offsets) + tl.load(values + offsets * STRIDE))


COUNT = 1 << 16
values = torch.ones(32 * COUNT, device=DEVICE)
out = torch.zeros(COUNT, device=DEVICE)
if sys.argv[1] == "views":
    numbers = torch.arange(COUNT, dtype=torch.float32, device=DEVICE)
    gather[(4,)](numbers[:1024], numbers[2048:], 8, BLOCK=256)
    print(numbers[1023].item(), numbers[1024].item())
    total[(1,)](out, values, BLOCK=512)
    total[(1,)](out[1:], values, BLOCK=2048)
    print(out[:3].tolist())
    gather[(COUNT // 1024,)](out, values, 8, BLOCK=1024)
elif sys.argv[1] == "overlap":
    array = torch.arange(2048.0).numpy()
    gather[(1,)](torch.from_numpy(array[1024:]), torch.from_numpy(array), 1, BLOCK=1024)
    # The tensor is aligned, and its storage is not.
    gather[(1,)](out, torch.from_numpy(array[1:])[3:], 1, BLOCK=1024)
    print(array[-1], out[0].item())
elif sys.argv[1] == "in place":
    count[(1,)](out, int(sys.argv[2]), BLOCK=64)
    bump[(1,)](out)
elif sys.argv[1] == "bugs":
    gather[(1,)](torch.zeros(250, device=DEVICE), values, 1, BLOCK=256)
    total[(2,)](out, torch.arange(1024.0, device=DEVICE), BLOCK=512)
elif sys.argv[1] == "tuning":
    properties = triton.runtime.driver.active.utils.get_device_properties(DEVICE.index)
    assert properties["multiprocessor_count"] == 132
    accumulate[(COUNT // 1024,)](out, values)
    print(accumulate.best_config.kwargs, out.sum().item())
    milliseconds = triton.testing.do_bench(lambda: gather[(64,)](out, values, 32, BLOCK=1024))
    print(round(milliseconds * 1e6))
