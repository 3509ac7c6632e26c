// Halve a number if it is even, or else triple it and add one. How many steps until it is 1?
__global__ void collatz(int n, const unsigned* starts, int* steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    unsigned number = starts[i];
    int count = 0;
    while (number > 1) {
      number = number % 2 == 0 ? number / 2 : 3 * number + 1;
      ++count;
    }
    steps[i] = count;
  }
}
