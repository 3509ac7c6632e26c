# A uchar4 is four bytes that move as one, so a warp's pixels fill 4 sectors.
source = tint.cu
block = 256
grid = ceil(n/block)

arg = n=4096
arg = colour={int(40), int(20), int(0)}
arg = pixels=uchar4[n]:random(0, 256)
