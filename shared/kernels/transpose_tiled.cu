// Transposes through a tile in shared memory, so that global memory is read and written by rows.
#ifndef PAD
#define PAD 0
#endif

constexpr int kTile = 32;

__global__ void transpose_tiled(int width, int height, const float* in, float* out) {
  __shared__ float tile[kTile][kTile + PAD];
  int left = blockIdx.x * kTile;
  int top = blockIdx.y * kTile;
  int x = threadIdx.x;
  int y = threadIdx.y;

  if (left + x < width && top + y < height) {
    tile[y][x] = in[(top + y) * width + left + x];
  }
  // Each thread is about to read what another one wrote.
  __syncthreads();
  if (left + y < width && top + x < height) {
    out[(left + y) * height + top + x] = tile[x][y];
  }
}
