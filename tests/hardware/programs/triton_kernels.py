"""Triton's kernels on PyTorch's tensors, as its tutorials use them."""

import zlib

import torch
import triton
import triton.language as tl

DEVICE = triton.runtime.driver.active.get_active_torch_device()


def draw(rows, columns, kind):
    return (
        (torch.arange(rows * columns) * 2654435761 // 128 % 8)
        .reshape(rows, columns)
        .to(kind)
        .to(DEVICE)
    )


def exact(name, tensor):
    print(f"{name} = {zlib.crc32(tensor.cpu().numpy().tobytes()):08x}")


@triton.jit
def add(out, a, b, count, stride, BLOCK: tl.constexpr):
    index = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = index < count
    tl.store(
        out + index,
        tl.load(a + index * stride, mask=inside) + tl.load(b + index, mask=inside),
        mask=inside,
    )


@triton.jit
def softmax(out, a, width, BLOCK: tl.constexpr):
    index = tl.program_id(0) * width + tl.arange(0, BLOCK)
    inside = tl.arange(0, BLOCK) < width
    row = tl.load(a + index, mask=inside, other=-float("inf"))
    weights = tl.exp(row - tl.max(row, axis=0))
    tl.store(out + index, weights / tl.sum(weights, axis=0), mask=inside)


@triton.jit
def product(out, a, b, side, TILE: tl.constexpr, STEP: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, side, STEP):
        inner = start + tl.arange(0, STEP)
        total += tl.dot(
            tl.load(a + rows[:, None] * side + inner[None, :]),
            tl.load(b + inner[:, None] * side + columns[None, :]),
        )
    tl.store(out + rows[:, None] * side + columns[None, :], total)


values = draw(256, 256, torch.float32)
result = torch.empty_like(values)
for count, stride in ((65536, 1), (8000, 8)):
    add[(triton.cdiv(count, 1024),)](result, values, values, count, stride, BLOCK=1024)
    exact(f"add, stride {stride}", result)

softmax[(64,)](result, values, 1000, BLOCK=1024)
print(f"softmax ~ {(result.cpu().flatten()[:64000].double() * torch.arange(64000)).sum():.9e}")

halves = draw(256, 256, torch.float16)
for tile in (32, 64):  # From 64 on, Hopper's warpgroups do the product.
    product[(256 // tile, 256 // tile)](result, halves, halves, 256, TILE=tile, STEP=32)
    exact(f"product, tiles of {tile}", result)
