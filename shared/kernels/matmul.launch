# Lanes in one row of the block read the same element of a, and neighbouring ones of b.
# Try --block 1,256. For big matrices, try --arg n=8192 --sample-blocks 4.
source = matmul.cu
block = 16, 16
grid = ceil(n/block.x), ceil(n/block.y)

arg = n=64
arg = a=float[n*n]:random(-1, 1, 1)
arg = b=float[n*n]:random(-1, 1, 2)
arg = c=float[n*n]
