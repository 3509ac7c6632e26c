// The two compressions that fat binaries use: zstd since CUDA 13, LZ4 before.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace warpsim::binary {

/// Far above what nvcc makes of one source file. A header that claims more is damaged.
inline constexpr uint64_t kMaxUnpackedBytes = uint64_t{1} << 30;

/// Both throw an Error unless the data unpacks to exactly `unpacked_bytes`.
std::string decompress_zstd(std::string_view packed, uint64_t unpacked_bytes);
std::string decompress_lz4(std::string_view packed, uint64_t unpacked_bytes);

}  // namespace warpsim::binary
