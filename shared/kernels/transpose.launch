# A warp reads along a row, which is cheap, and writes down a column, which is not.
# Try --block 8,32. transpose_tiled.launch makes both cheap.
source = transpose.cu
block = 32, 8
grid = ceil(width/block.x), ceil(height/block.y)

arg = width=128
arg = height=96
arg = in=float[width*height]:iota
arg = out=float[width*height]
