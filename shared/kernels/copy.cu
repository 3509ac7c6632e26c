// Copies an array. Neighbouring threads touch neighbouring elements, which suits memory best.
template <class T>
__global__ void copy(int n, const T* in, T* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    out[i] = in[i];
  }
}

// A template has code only for the types that somebody asks for.
template __global__ void copy<float>(int, const float*, float*);
template __global__ void copy<double>(int, const double*, double*);
