"""A suite for pytest."""

import numpy as np
from numba import cuda


def test_fill():
    @cuda.jit
    def fill(out):
        out[cuda.grid(1)] = 7

    out = np.zeros(64, np.int32)
    fill[2, 32](out)
    assert (out == 7).all()
