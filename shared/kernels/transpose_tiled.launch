# Shared memory has 32 banks, and a column of a 32 x 32 tile lies all in one, so its lanes queue.
# Try -DPAD=1: one spare float in each row spreads the column over all the banks.
source = transpose_tiled.cu
define = PAD=0
block = 32, 32
grid = ceil(width/block.x), ceil(height/block.y)

arg = width=128
arg = height=96
arg = in=float[width*height]:iota
arg = out=float[width*height]
