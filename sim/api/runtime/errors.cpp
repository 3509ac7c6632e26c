// The last error, and the texts of all.
#include <utility>

#include "sim/api/call.h"
#include "sim/cuda/unseen_errors.h"

using namespace warpsim;
using namespace warpsim::api;

cudaError_t cudaGetLastError() {
  cuda::note_seen(last_error());
  return std::exchange(last_error(), cudaSuccess);
}

cudaError_t cudaPeekAtLastError() {
  cuda::note_seen(last_error());
  return last_error();
}

const char* cudaGetErrorName(cudaError_t error) {
  cuda::note_seen(error);
  return cuda::text_of(error).name;
}

const char* cudaGetErrorString(cudaError_t error) {
  cuda::note_seen(error);
  return cuda::text_of(error).description;
}
