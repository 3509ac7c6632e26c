// One loop nest under the directives that the argument names. Only "spread" uses the lanes.
#include <string.h>

enum { kSize = 64 };
double a[kSize][kSize];
double b[kSize][kSize];

int main(int argc, char** argv) {
  const char* region = argc > 1 ? argv[1] : "";
  double sum = 0;
  if (strcmp(region, "bare") == 0) {
#pragma acc parallel
#pragma omp target
    for (int j = 0; j < kSize; ++j) {
      for (int i = 0; i < kSize; ++i) {
        a[j][i] = b[j][i] + 1;
      }
    }
  } else if (strcmp(region, "kernels") == 0) {
#pragma acc kernels
#pragma omp target teams distribute parallel for num_teams(2)
    for (int j = 0; j < kSize; ++j) {
      for (int i = 0; i < kSize; ++i) {
        a[j][i] = b[j][i] + 1;
      }
    }
  } else {
#pragma acc parallel loop reduction(+ : sum)
#pragma omp target teams distribute parallel for simd num_teams(2) reduction(+ : sum)
    for (int j = 0; j < kSize; ++j) {
      for (int i = 0; i < kSize; ++i) {
        a[j][i] = b[j][i] + 1;
        sum += a[j][i];
      }
    }
  }
  return sum < 0;
}
