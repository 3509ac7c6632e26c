# Every later version must open the files of this folder as they are. Do not change them.
format = 1
source = scale.cu
block = 128
grid = ceil(n/block)

arg = out=float[n]
arg = in=float[2*n]:iota
arg = n=1000
