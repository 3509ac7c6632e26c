# Memory moves in sectors of 32 bytes. A warp's 32 doubles fill 8 of them.
# For floats, which fill 4, try
#   --kernel 'copy<float>' --arg 'in=float[n]:iota' --arg 'out=float[n]'
source = copy.cu
kernel = copy<double>
block = 256
grid = ceil(n/block)

arg = n=4096
arg = in=double[n]:random
arg = out=double[n]
