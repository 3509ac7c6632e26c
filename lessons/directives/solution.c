// The data directive keeps the picture on the GPU, and the vector loop runs over the last index.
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
#pragma acc data copy(picture)
  for (int step = 0; step < kSteps; ++step) {
#pragma acc parallel loop gang present(picture)
    for (int row = 0; row < kSide; ++row) {
#pragma acc loop vector
      for (int column = 0; column < kSide; ++column) {
        picture[row][column] = 0.5f * (picture[row][column] + row);
      }
    }
  }

  for (int row = 0; row < kSide; row += 85) {
    printf("Row %d ends in %.3f.\n", row, picture[row][kSide - 1]);
  }
}
