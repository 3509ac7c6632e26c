// This program's results are right. But the picture crosses the link in every step, and the lanes
// of a warp walk down its columns. Run it with `warpsim run exercise.c -fopenacc`.
//
// Your task: print the same, with one trip there and one back, and with lanes that walk along rows.
#include <stdio.h>

enum { kSide = 256, kSteps = 8 };
static float picture[kSide][kSide];

int main(void) {
  for (int row = 0; row < kSide; ++row) {
    for (int column = 0; column < kSide; ++column) {
      picture[row][column] = row + 2 * column;
    }
  }

  // Each step fades the picture halfway to a gradient.
  for (int step = 0; step < kSteps; ++step) {
#pragma acc parallel loop gang copy(picture)
    for (int column = 0; column < kSide; ++column) {
#pragma acc loop vector
      for (int row = 0; row < kSide; ++row) {
        picture[row][column] = 0.5f * (picture[row][column] + row);
      }
    }
  }

  for (int row = 0; row < kSide; row += 85) {
    printf("Row %d ends in %.3f.\n", row, picture[row][kSide - 1]);
  }
}
