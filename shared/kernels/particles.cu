// An array of structs: a particle's fields lie together, so the masses lie 80 bytes apart.
struct Particle {
  float mass;
  float position[3];
  float velocity[3];
  float force[3];
  float trail[10];
};

__global__ void weigh(int n, float gravity, const Particle* particles, float* weights) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    weights[i] = particles[i].mass * gravity;
  }
}
