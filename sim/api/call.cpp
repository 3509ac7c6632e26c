#include "sim/api/call.h"

namespace warpsim::api {

cudaError_t& last_error() {
  thread_local cudaError_t error = cudaSuccess;
  return error;
}

bool& null_stream_is_per_thread() {
  thread_local bool is_so = false;
  return is_so;
}

}  // namespace warpsim::api
