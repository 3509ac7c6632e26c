#include "shared/run/record_file.h"

namespace warpsim::record_file {
namespace {

struct Header {
  Kind kind;
  uint32_t payload_bytes;
};

}  // namespace

CaveatSet encode_caveats(const std::vector<Caveat>& caveats) {
  CaveatSet set;
  for (const auto& [reason, space, operation] : caveats) {
    set.set((static_cast<size_t>(reason) * kSpaces + static_cast<size_t>(space)) * kOperations +
            static_cast<size_t>(operation));
  }
  return set;
}

std::vector<Caveat> decode_caveats(const CaveatSet& set) {
  std::vector<Caveat> caveats;
  for (size_t bit = 0; bit < set.size(); ++bit) {
    if (set[bit]) {
      caveats.push_back({static_cast<CaveatReason>(bit / kOperations / kSpaces),
                         static_cast<MemorySpace>(bit / kOperations % kSpaces),
                         static_cast<MemoryOperation>(bit % kOperations)});
    }
  }
  return caveats;
}

std::string encode_metrics(const Metrics& metrics) {
  std::string bytes;
  for (const MetricInfo& info : kMetrics) {
    if (const std::optional<double> value = metrics.get(info.metric)) {
      bytes += bytes_of(info.metric);
      bytes += bytes_of(*value);
    }
  }
  return bytes;
}

Metrics decode_metrics(std::string_view bytes) {
  Metrics metrics;
  while (const std::optional<Metric> metric = take<Metric>(bytes)) {
    metrics.set(*metric, take<double>(bytes).value());
  }
  return metrics;
}

void append_frame(std::string& bytes, Frame frame) {
  bytes += bytes_of(Header{frame.kind, static_cast<uint32_t>(frame.payload.size())});
  bytes += frame.payload;
}

std::optional<Frame> take_frame(std::string_view& bytes) {
  const std::optional<Header> header = take<Header>(bytes);
  if (!header || header->payload_bytes > bytes.size()) {
    return std::nullopt;
  }
  const Frame frame{header->kind, bytes.substr(0, header->payload_bytes)};
  bytes.remove_prefix(header->payload_bytes);
  return frame;
}

}  // namespace warpsim::record_file
