"""What Triton offers beyond its first tutorials. Small integers keep most results exact."""

import zlib

import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor

DEVICE = triton.runtime.driver.active.get_active_torch_device()
SIDE = 128


def draw(kind, salt=0):
    numbers = (torch.arange(SIDE * SIDE) + salt) * 2654435761 // 128 % 8
    return numbers.reshape(SIDE, SIDE).float().to(kind).to(DEVICE)


def zeros(kind=torch.float32):
    return torch.zeros(SIDE, SIDE, dtype=kind).to(DEVICE)


def exact(name, tensor):
    print(f"{name} = {zlib.crc32(tensor.cpu().numpy().tobytes()):08x}")


def nearly(name, tensor):
    print(f"{name} ~ {(tensor.cpu().double() * torch.arange(SIDE)).sum():.9e}")


@triton.jit
def rows(out, totals, a, SIDE: tl.constexpr):
    columns = tl.arange(0, SIDE)
    index = tl.program_id(0) * SIDE + columns
    row = tl.load(a + index)
    mixed = tl.cumsum(row) + 3 * tl.sort(row) + 5 * tl.flip(row, 0) + tl.argmax(row, 0)
    tl.store(out + index, mixed + tl.gather(row, row * 9, 0) + tl.randint(7, index) % 16)
    tl.atomic_add(totals + tl.arange(0, 8), tl.histogram(row, 8))
    tl.atomic_max(totals + SIDE + columns, mixed)


@triton.jit
def column_sums(out, a, SIDE: tl.constexpr):
    columns = tl.arange(0, SIDE)
    tl.atomic_add(out + columns, tl.load(a + tl.program_id(0) * SIDE + columns), sem="relaxed")


@triton.jit
def normalize(out, a, SIDE: tl.constexpr):
    index = tl.program_id(0) * SIDE + tl.arange(0, SIDE)
    row = tl.load(a + index).to(tl.float32)
    centred = row - tl.sum(row) / SIDE
    scaled = centred * tl.rsqrt(tl.sum(centred * centred) / SIDE)
    tl.store(out + index, tl.sigmoid(scaled) + tl.erf(scaled) + tl.log(2 + tl.sin(row)))


@triton.jit
def product(out, a, b, SIDE: tl.constexpr, TILE: tl.constexpr):
    across = tl.program_id(0) * TILE + tl.arange(0, TILE)
    down = tl.program_id(1) * TILE + tl.arange(0, TILE)
    total = tl.zeros((TILE, TILE), out.dtype.element_ty)
    for start in range(0, SIDE, 32):
        inner = start + tl.arange(0, 32)
        left = tl.load(a + down[:, None] * SIDE + inner[None, :])
        right = tl.load(b + inner[:, None] * SIDE + across[None, :])
        total = tl.dot(left, right, total, out_dtype=total.dtype)
    tl.store(out + down[:, None] * SIDE + across[None, :], total)


@triton.jit
def described_product(out, a, b, SIDE: tl.constexpr):
    """The kernel makes the last tensor map itself."""
    result = tl.make_tensor_descriptor(out, [SIDE, SIDE], [SIDE, 1], [64, 64])
    down, across = tl.program_id(0) * 64, tl.program_id(1) * 64
    total = tl.zeros((64, 64), tl.float32)
    for start in range(0, SIDE, 32):
        total = tl.dot(a.load([down, start]), b.load([across, start]).T, total)
    result.store([down, across], total)


@triton.jit
def attention(out, q, k, v, SIDE: tl.constexpr):
    tile = tl.arange(0, 64)[:, None] * SIDE + tl.arange(0, 64)[None, :]
    queries = tl.load(q + tl.program_id(0) * 64 * SIDE + tile)
    total, weight = tl.zeros((64, 64), tl.float32), tl.zeros((64,), tl.float32)
    for start in range(0, SIDE * SIDE, 64 * SIDE):
        scores = tl.exp2(tl.dot(queries, tl.load(k + start + tile).T) / 512)
        weight += tl.sum(scores, 1)
        total = tl.dot(scores.to(tl.float16), tl.load(v + start + tile), total)
    tl.store(out + tl.program_id(0) * 64 * SIDE + tile, total / weight[:, None])


result, totals = zeros(torch.int32), zeros(torch.int32)
rows[(SIDE,)](result, totals, draw(torch.int32), SIDE)
exact("scans, sorts and random integers", result)
exact("histogram and maxima", totals)

for kind in (torch.float32, torch.float16):
    result = zeros(kind)
    column_sums[(SIDE,)](result, draw(kind), SIDE, num_warps=1)
    exact(f"atomic sums of {kind}", result)

result = zeros()
normalize[(SIDE,)](result, draw(torch.bfloat16), SIDE)
nearly("normalized", result)

for kind in (torch.float32, torch.bfloat16, torch.float8_e4m3fn, torch.int8):
    result = zeros(torch.int32 if kind == torch.int8 else torch.float32)
    product[(2, 2)](result, draw(kind), draw(kind, 5), SIDE, 64)
    exact(f"product of {kind}", result)

triton.set_allocator(lambda size, _alignment, _stream: torch.empty(size, device=DEVICE))
factors = [TensorDescriptor.from_tensor(draw(torch.float16, salt), [64, 32]) for salt in (0, 5)]
result = zeros()
described_product[(2, 2)](result, *factors, SIDE)
exact("product through tensor maps", result)

result = zeros()
attention[(2,)](result, *(draw(torch.float16, salt) for salt in (0, 5, 9)), SIDE)
nearly("attention", result)
