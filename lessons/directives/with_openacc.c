// saxpy with OpenACC, for `warpsim learn directives`.
//
//   warpsim run with_openacc.c -fopenacc
//   warpsim run with_openacc.c -fopenacc -- gangs
#include <stdio.h>
#include <string.h>

void run(int n, float a, const float* x, float* y) {
#pragma acc parallel loop copyin(x[:n]) copy(y[:n])
  for (int i = 0; i < n; ++i) {
    y[i] = a * x[i] + y[i];
  }
}

void gangs_only(int n, float a, const float* x, float* y) {
#pragma acc parallel loop gang copyin(x[:n]) copy(y[:n])
  for (int i = 0; i < n; ++i) {
    y[i] = a * x[i] + y[i];
  }
}

enum { kCount = 262144 };
static float x[kCount];
static float y[kCount];

int main(int argc, char** argv) {
  for (int i = 0; i < kCount; ++i) {
    x[i] = i % 100;
    y[i] = 1;
  }
  if (argc > 1 && strcmp(argv[1], "gangs") == 0) {
    gangs_only(kCount, 2, x, y);
  } else {
    run(kCount, 2, x, y);
  }
  double sum = 0;
  for (int i = 0; i < kCount; ++i) {
    sum += y[i];
  }
  printf("y adds up to %.0f.\n", sum);
}
