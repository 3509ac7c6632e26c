// Sizes that the kernels and the host share. OpenCL C has no constexpr, so they are an enum.

#ifndef WARPSIM_BENCH_CONSTANTS
#define WARPSIM_BENCH_CONSTANTS

enum { kBlock = 256, kTile = 16, kBins = 256, kMaxIterations = 256, kNoNode = -1 };

#endif
