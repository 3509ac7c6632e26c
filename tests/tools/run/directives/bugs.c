// One mistake for each argument, with either OpenACC or OpenMP.
#include <stdio.h>
#include <string.h>

enum { kCount = 1000 };
static int numbers[2 * kCount];

static void overrun(int* a, int n) {
#pragma acc parallel loop copy(a[:n])
#pragma omp target teams distribute parallel for simd num_teams(2) map(tofrom : a[:n])
  for (int i = 0; i <= n; ++i) {
    a[i] = i;  // BUG overrun
  }
}

static void race(int* a, int n) {
#pragma acc parallel loop copy(a[:n])
#pragma omp target teams distribute parallel for num_teams(1) map(tofrom : a[:n])
  for (int i = 0; i < n; ++i) {
    a[i % 10] += i;  // BUG race
  }
}

static void unset(int* a, int n) {
#pragma acc parallel loop copyout(a[:n])
#pragma omp target teams distribute parallel for simd num_teams(2) map(from : a[:n])
  for (int i = 0; i < n; ++i) {
    a[i] = a[i] * 2 + 1;  // BUG unset
  }
}

static void in_library(int* a, int n) {
#pragma acc serial copy(a[:n])
#pragma omp target map(tofrom : a[:n])
  memset(a + 1, 1, n * sizeof(int));  // BUG in_library
}

int main(int argc, char** argv) {
  const char* name = argc > 1 ? argv[1] : "";
  void (*bug)(int*, int) = strcmp(name, "overrun") == 0 ? overrun
                           : strcmp(name, "race") == 0  ? race
                           : strcmp(name, "unset") == 0 ? unset
                                                        : in_library;
  bug(numbers, kCount);
  printf("%d\n", numbers[1]);
}
