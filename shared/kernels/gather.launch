# Here the data decides what the loads cost. Try --arg 'order=int[n]:iota'.
source = gather.cu
block = 256
grid = ceil(n/block)

arg = n=4096
arg = order=int[n]:permutation
arg = in=float[n]:iota
arg = out=float[n]
