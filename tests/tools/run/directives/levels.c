// Correct OpenACC on every level. Each result has a closed form, which the test has.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { kSide = 32, kBins = 8 };
static int cube[kSide][kSide][2 * kSide];

#pragma acc routine seq
static __attribute__((noinline)) float one(float angle) {
  return powf(sinf(angle), 2) + powf(cosf(angle), 2);
}

#pragma acc routine vector
static __attribute__((noinline)) void fill(int* row, int count, int value) {
#pragma acc loop vector
  for (int i = 0; i < count; ++i) {
    row[i] = value;
  }
}

int main(void) {
  double sum = 0;
#pragma acc parallel loop gang num_gangs(8) num_workers(4) vector_length(64) reduction(+ : sum) \
    copyout(cube)
  for (int i = 0; i < kSide; ++i) {
#pragma acc loop worker reduction(+ : sum)
    for (int j = 0; j < kSide; ++j) {
#pragma acc loop vector reduction(+ : sum)
      for (int k = 0; k < 2 * kSide; ++k) {
        cube[i][j][k] = k;
        sum += cube[i][j][k];
      }
    }
  }
  printf("sum %.0f\n", sum);

  int most = 0;
#pragma acc parallel loop gang worker vector num_gangs(4) reduction(max : most)
  for (int i = 0; i < 10000; ++i) {
    most = i > most ? i : most;
  }
  printf("most %d\n", most);

  float ones = 0;
#pragma acc parallel loop num_gangs(4) reduction(+ : ones)
  for (int i = 0; i < 1000; ++i) {
    ones += one(i);
  }
  printf("ones %.0f\n", ones);

  int* bins = calloc(kBins, sizeof(int));
#pragma acc parallel loop copy(bins[:kBins])
  for (int i = 0; i < 4096; ++i) {
#pragma acc atomic update
    ++bins[i % kBins];
  }
  printf("bin %d\n", bins[kBins - 1]);

#pragma acc parallel loop gang worker num_gangs(4) num_workers(2) copy(cube) async(1)
  for (int i = 0; i < kSide; ++i) {
    fill(cube[i][0], 2 * kSide, i);
  }
#pragma acc wait(1)
  printf("filled %d\n", cube[kSide - 1][0][5]);

  int reversed[kSide][kSide];
#pragma acc parallel loop gang num_gangs(4) num_workers(2) copyout(reversed)
  for (int i = 0; i < kSide; ++i) {
    int tile[kSide];
#pragma acc loop worker vector
    for (int j = 0; j < kSide; ++j) {
      tile[j] = i + j;
    }
#pragma acc loop worker vector
    for (int j = 0; j < kSide; ++j) {
      reversed[i][j] = tile[kSide - 1 - j];
    }
  }
  printf("reversed %d\n", reversed[2][0]);

#pragma acc kernels copy(bins[:kBins])
  for (int i = 0; i < kBins; ++i) {
    bins[i] = i;
  }
  fflush(stdout);
#pragma acc serial copyin(bins[:kBins])
  printf("serial %d\n", bins[kBins - 1]);
  free(bins);
}
