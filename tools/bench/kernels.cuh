// The benchmark's kernels. nvcc compiles this file as CUDA, and PoCL compiles it as OpenCL C.

#include "constants.cuh"
#include "dialect.cuh"

KERNEL saxpy(int n, float a, GLOBAL const float* x, GLOBAL float* y) {
  int i = GRID_THREAD_X;
  if (i < n) {
    y[i] = a * x[i] + y[i];
  }
}

KERNEL sgemm(int n, GLOBAL const float* a, GLOBAL const float* b, GLOBAL float* c) {
  SHARED float a_tile[kTile][kTile];
  SHARED float b_tile[kTile][kTile];
  int tx = THREAD_X;
  int ty = THREAD_Y;
  int row = BLOCK_Y * kTile + ty;
  int column = BLOCK_X * kTile + tx;
  float sum = 0;
  for (int t = 0; t < n; t += kTile) {
    a_tile[ty][tx] = a[row * n + t + tx];
    b_tile[ty][tx] = b[(t + ty) * n + column];
    SYNC_THREADS();
    for (int k = 0; k < kTile; ++k) {
      sum += a_tile[ty][k] * b_tile[k][tx];
    }
    SYNC_THREADS();
  }
  c[row * n + column] = sum;
}

KERNEL reduce(int n, GLOBAL const float* in, GLOBAL float* out) {
  SHARED float sums[kBlock];
  int t = THREAD_X;
  int i = BLOCK_X * kBlock + t;
  sums[t] = i < n ? in[i] : 0.0f;
  SYNC_THREADS();
  for (int distance = kBlock / 2; distance > 0; distance >>= 1) {
    if (t < distance) {
      sums[t] += sums[t + distance];
    }
    SYNC_THREADS();
  }
  if (t == 0) {
    out[BLOCK_X] = sums[0];
  }
}

KERNEL mandel(int n, float spacing, GLOBAL unsigned* out) {
  int px = GRID_THREAD_X;
  int py = GRID_THREAD_Y;
  float cx = -2.0f + px * spacing;
  float cy = -1.5f + py * spacing;
  float x = 0;
  float y = 0;
  int iterations = 0;
  while (iterations < kMaxIterations && x * x + y * y <= 4.0f) {
    float next_x = x * x - y * y + cx;
    y = 2.0f * x * y + cy;
    x = next_x;
    ++iterations;
  }
  out[py * n + px] = iterations;
}

KERNEL hist(int n, GLOBAL const unsigned* in, GLOBAL unsigned* bins) {
  int i = GRID_THREAD_X;
  if (i < n) {
    ATOMIC_ADD(&bins[in[i] % kBins], 1u);
  }
}

// A five-point Jacobi step. The border keeps its values.
KERNEL stencil(int n, GLOBAL const float* in, GLOBAL float* out) {
  int x = GRID_THREAD_X;
  int y = GRID_THREAD_Y;
  int i = y * n + x;
  if (x > 0 && x < n - 1 && y > 0 && y < n - 1) {
    out[i] = 0.5f * in[i] + 0.125f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
  } else {
    out[i] = in[i];
  }
}

// A matrix in compressed rows times a vector, with a thread for each row.
KERNEL spmv(int n, GLOBAL const int* row_starts, GLOBAL const int* columns,
            GLOBAL const float* values, GLOBAL const float* x, GLOBAL float* y) {
  int row = GRID_THREAD_X;
  if (row < n) {
    float sum = 0;
    int end = row_starts[row + 1];
    for (int entry = row_starts[row]; entry < end; ++entry) {
      sum += values[entry] * x[columns[entry]];
    }
    y[row] = sum;
  }
}

// Each block sorts its keys with a bitonic network.
KERNEL bitonic(GLOBAL const unsigned* in, GLOBAL unsigned* out) {
  SHARED unsigned keys[kBlock];
  int t = THREAD_X;
  int i = GRID_THREAD_X;
  keys[t] = in[i];
  SYNC_THREADS();
  for (int run = 2; run <= kBlock; run <<= 1) {
    for (int distance = run / 2; distance > 0; distance >>= 1) {
      int partner = t ^ distance;
      if (partner > t) {
        unsigned first = keys[t];
        unsigned second = keys[partner];
        if ((first > second) == ((t & run) == 0)) {
          keys[t] = second;
          keys[partner] = first;
        }
      }
      SYNC_THREADS();
    }
  }
  out[i] = keys[t];
}

// Each thread looks a key up in an unbalanced search tree, so lanes part and end at any depth.
KERNEL tree(int n, GLOBAL const unsigned* keys, GLOBAL const int* left, GLOBAL const int* right,
            GLOBAL const unsigned* queries, GLOBAL int* found) {
  int i = GRID_THREAD_X;
  if (i < n) {
    unsigned query = queries[i];
    int node = 0;
    while (node != kNoNode) {
      unsigned key = keys[node];
      if (query < key) {
        node = left[node];
      } else if (query > key) {
        node = right[node];
      } else {
        break;
      }
    }
    found[i] = node;
  }
}

// Turns two uniform samples into two log-normal ones, by the Box-Muller transform.
KERNEL lognormal(int n, GLOBAL const float* u, GLOBAL const float* v, GLOBAL float* out) {
  int i = GRID_THREAD_X;
  if (i < n) {
    float radius = sqrt(-2.0f * log(u[i]));
    float angle = 6.2831853f * v[i];
    out[i] = exp(radius * cos(angle));
    out[n + i] = exp(radius * sin(angle));
  }
}

// Next to no work, for timing launches and weighing memory.
KERNEL increment(GLOBAL unsigned* counts) { counts[GRID_THREAD_X] += 1; }
