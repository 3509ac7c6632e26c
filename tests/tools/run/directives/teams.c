// Correct OpenMP target regions. Each result has a closed form, which the test has.
#include <math.h>
#include <omp.h>
#include <stdio.h>

enum { kCount = 4096, kBins = 8 };
static float x[kCount];
static float y[kCount];

int main(void) {
  for (int i = 0; i < kCount; ++i) {
    x[i] = i;
    y[i] = 1;
  }
#pragma omp target teams distribute parallel for simd num_teams(4) map(to : x) map(tofrom : y)
  for (int i = 0; i < kCount; ++i) {
    y[i] += 2 * x[i];
  }
  printf("last %.0f\n", y[kCount - 1]);

#pragma omp target teams distribute parallel for num_teams(4) map(tofrom : y)
  for (int i = 0; i < kCount; ++i) {
    y[i] += 1;
  }
  printf("again %.0f\n", y[kCount - 1]);

  double sum = 0;
#pragma omp target teams distribute parallel for simd num_teams(4) reduction(+ : sum) map(to : x)
  for (int i = 0; i < kCount; ++i) {
    sum += sqrt((double)x[i] * x[i]);
  }
  printf("sum %.0f\n", sum);

  int bins[kBins] = {0};
  int count = 0;
  int on_host = 1;
#pragma omp target map(tofrom : bins, count, on_host)
#pragma omp parallel num_threads(4)
  {
#pragma omp for schedule(dynamic, 16)
    for (int i = 0; i < 256; ++i) {
#pragma omp atomic
      ++bins[i % kBins];
    }
#pragma omp critical
    count += bins[0];
#pragma omp barrier
#pragma omp single
    on_host = omp_is_initial_device();
  }
  printf("count %d, on host %d\n", count, on_host);
}
