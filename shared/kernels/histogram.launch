# Lanes that add to the same counter take turns.
# Try --arg 'bytes=uchar[n]:7', where they all do.
source = histogram.cu
block = 1024
grid = ceil(n/block)

arg = n=16384
arg = bytes=uchar[n]:random(0, 256)
arg = counts=unsigned[256]
