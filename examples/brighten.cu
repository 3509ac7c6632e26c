// Two kernels make the same picture brighter, and give the same result. One of them moves eight
// times as much memory. To see which, and why:
//
//     warpsim run examples/brighten.cu
//
// A GPU runs threads in groups of 32, called warps. The threads of a warp (its lanes) do each step
// together, and that includes reading memory. Memory comes in pieces of 32 bytes, called sectors:
// ask for one 4-byte float, and its whole sector is fetched.

#include <cstdio>
#include <cstdlib>
#include <vector>

// The picture is one long array, row after row: pixel (row, column) is at row * kSide + column.
constexpr int kSide = 512;
constexpr int kPixels = kSide * kSide;
constexpr int kThreadsPerBlock = 256;

// Bad: neighbouring threads go down a column, so their pixels lie a whole row apart. Each lane
// needs a sector to itself, and a warp fetches 32 sectors.
__global__ void brighten_by_columns(const float* picture, float* brighter) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = thread % kSide;
  const int column = thread / kSide;
  brighter[row * kSide + column] = 2 * picture[row * kSide + column];
}

// Good: neighbouring threads go along a row, so their pixels lie side by side. Eight lanes share
// each sector, and a warp fetches only 4. Such an access is called coalesced.
__global__ void brighten_by_rows(const float* picture, float* brighter) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = thread / kSide;
  const int column = thread % kSide;
  brighter[row * kSide + column] = 2 * picture[row * kSide + column];
}

// CUDA's functions report a failure only through what they return, so always look.
void check(cudaError_t status) {
  if (status != cudaSuccess) {
    std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
    std::exit(EXIT_FAILURE);
  }
}

// Fetches a kernel's result from the GPU, and says whether every pixel is twice as bright.
bool is_right(const char* name, const std::vector<float>& picture, const float* gpu_result) {
  check(cudaGetLastError());
  std::vector<float> result(kPixels);
  check(cudaMemcpy(result.data(), gpu_result, kPixels * sizeof(float), cudaMemcpyDeviceToHost));
  int right = 0;
  for (int i = 0; i < kPixels; ++i) {
    right += result[i] == 2 * picture[i];
  }
  std::printf("%s: %d of %d pixels are right\n", name, right, kPixels);
  return right == kPixels;
}

int main() {
  std::vector<float> picture(kPixels);
  for (int i = 0; i < kPixels; ++i) {
    picture[i] = 1 + i % 100;
  }

  // The GPU has its own memory: make room there, and copy the picture over.
  const size_t bytes = kPixels * sizeof(float);
  float* gpu_picture = nullptr;
  float* gpu_result = nullptr;
  check(cudaMalloc(&gpu_picture, bytes));
  check(cudaMalloc(&gpu_result, bytes));
  check(cudaMemcpy(gpu_picture, picture.data(), bytes, cudaMemcpyHostToDevice));

  // <<<blocks, threads in a block>>> starts one thread for each pixel.
  const int blocks = kPixels / kThreadsPerBlock;
  brighten_by_columns<<<blocks, kThreadsPerBlock>>>(gpu_picture, gpu_result);
  const bool columns_right = is_right("by columns", picture, gpu_result);

  check(cudaMemset(gpu_result, 0, bytes));
  brighten_by_rows<<<blocks, kThreadsPerBlock>>>(gpu_picture, gpu_result);
  const bool rows_right = is_right("by rows", picture, gpu_result);

  check(cudaFree(gpu_picture));
  check(cudaFree(gpu_result));
  return columns_right && rows_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
