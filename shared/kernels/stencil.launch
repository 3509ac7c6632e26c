# Seven threads need each input, but a block fetches it from global memory only once.
# Try -DRADIUS=8: the shared loads grow, and the global loads hardly do.
source = stencil.cu
kernel = filters::stencil
define = RADIUS=3
block = 128
grid = ceil(n/block)
shared = (block + 2*RADIUS) * 4

arg = n=4096
arg = in=int[n + 2*RADIUS]:random(0, 100)
arg = out=int[n]
