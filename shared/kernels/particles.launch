# Each lane fetches a whole sector of 32 bytes, and uses 4 of them.
source = particles.cu
block = 256
grid = ceil(n/block)

arg = n=4096
arg = gravity=9.81
# A Particle is 20 floats.
arg = particles=float[n*20]:random(1, 10)
arg = weights=float[n]
