#include "sim/model/transfer_time.h"

namespace warpsim::model {

double dram_ns(const gpu::Gpu& gpu, double read_bytes, double written_bytes) {
  return 100 * (read_bytes / gpu.rates.dram_read_pct + written_bytes / gpu.rates.dram_write_pct) /
         gpu.memory_bytes_per_ns();
}

double copy_ns(const gpu::Gpu& gpu, const CopyRecord& copy) {
  const gpu::Rates& rates = gpu.rates;
  const auto bytes = static_cast<double>(copy.bytes);
  if (copy.cause == CopyCause::Prefetch) {
    return bytes / rates.prefetch_bytes_per_ns;
  }
  switch (copy.direction) {
    case CopyDirection::HostToDevice:
      return bytes / (copy.pinned ? rates.pinned_bytes_per_ns : rates.pageable_in_bytes_per_ns);
    case CopyDirection::DeviceToHost:
      return bytes / (copy.pinned ? rates.pinned_bytes_per_ns : rates.pageable_out_bytes_per_ns);
    case CopyDirection::DeviceToDevice:
      return dram_ns(gpu, bytes, bytes);
    case CopyDirection::HostToHost:
      break;
  }
  return 0;
}

double fault_ns(const gpu::Gpu& gpu, uint64_t bytes) {
  return bytes == 0 ? 0
                    : gpu.rates.fault_latency_ns +
                          static_cast<double>(bytes) / gpu.rates.fault_bytes_per_ns;
}

}  // namespace warpsim::model
