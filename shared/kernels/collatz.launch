# A warp loops until its slowest lane is done, and the other lanes idle meanwhile.
# Try --arg 'starts=unsigned[n]:27', which gives every lane the same 111 steps.
source = collatz.cu
block = 128
grid = ceil(n/block)

arg = n=1024
arg = starts=unsigned[n]:iota(1, 1)
arg = steps=int[n]

print = steps
