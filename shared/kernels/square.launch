# A kernel may be written in PTX too.
source = square.ptx
block = 64
grid = ceil(n/block)

arg = n=100
arg = x=unsigned[n]:iota

print = x
