"""One kernel that walks down columns, for each dtype that is named."""

import sys

from numba import cuda


@cuda.jit(cache=True)
def scale(a):
    x, y = cuda.grid(2)
    a[x, y] *= 0.1  # down a column


for dtype in sys.argv[1:]:
    scale[(2, 8), (32, 8)](cuda.device_array((64, 64), dtype))
cuda.synchronize()
print("from the cache:", sum(scale.stats.cache_hits.values()))
