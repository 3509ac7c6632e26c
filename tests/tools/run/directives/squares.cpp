// A template with a lambda and a function of the standard library, with OpenACC or OpenMP.
#include <algorithm>
#include <cstdio>
#include <vector>

template <class T, class F>
void each(std::vector<T>& values, F function) {
  T* data = values.data();
  const int n = static_cast<int>(values.size());
#pragma acc parallel loop copyout(data[:n])
#pragma omp target teams distribute parallel for simd num_teams(2) map(from : data[:n])
  for (int i = 0; i < n; ++i) {
    data[i] = std::min<T>(function(i), LIMIT);
  }
}

int main() {
  std::vector<int> values(64);
  each(values, [](int i) { return i * i; });
  std::printf("%d %d\n", values[7], values[63]);
}
