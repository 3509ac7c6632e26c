# The further apart a warp's addresses lie, the more sectors it needs, up to one for each lane.
# Try `warpsim sweep strided.launch --vary stride=1..32:x2`, or --arg stride=1 --arg offset=1.
source = strided.cu
block = 256
grid = ceil(n/block)

arg = n=4096
arg = stride=2
arg = offset=0
arg = in=float[n*stride + offset]:iota
arg = out=float[n]
