"""Brightens an image with Triton, by columns and then by rows. It runs with any PyTorch."""

import torch
import triton
import triton.language as tl

DEVICE = triton.runtime.driver.active.get_active_torch_device()
SIDE = 512


@triton.jit
def by_columns(image, SIDE: tl.constexpr):
    column = image + tl.arange(0, SIDE) * SIDE + tl.program_id(0)
    tl.store(column, tl.load(column) * 2)


@triton.jit
def by_rows(image, SIDE: tl.constexpr):
    row = image + tl.program_id(0) * SIDE + tl.arange(0, SIDE)
    tl.store(row, tl.load(row) * 2)


image = torch.ones(SIDE, SIDE, device=DEVICE)
by_columns[(SIDE,)](image, SIDE)
by_rows[(SIDE,)](image, SIDE)
print("mean brightness:", image.mean().item())
