# Threads run in warps of 32, and a block's last warp may be partly empty.
# Try --block 100: each block still takes 4 warps, but fills only 100 of their 128 lanes.
source = saxpy.cu
block = 128
grid = ceil(n/block)

arg = n=1000
arg = a=2
arg = x=float[n]:iota
arg = y=float[n]:1

print = y
