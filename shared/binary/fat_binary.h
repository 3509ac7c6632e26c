// Fat binaries: the bundles of PTX and cubins that nvcc embeds in a program. Listing a bundle's
// entries reads only their headers. Damage is reported by an Error of kind BadInput.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warpsim::binary {

/// The first bytes of a fat binary, and of the wrapper in which a program has it.
inline constexpr std::string_view kContainerStart{"\x50\xed\x55\xba\x01\x00\x10\x00", 8};
inline constexpr std::string_view kWrapperStart = "\xb1\x43\x62\x46";

enum class EntryKind : uint8_t { Ptx, Cubin };
enum class Compression : uint8_t { None, Zstd, Lz4 };

/// Where an entry's code runs: also on later GPUs (sm_90), on its own architecture only (sm_90a),
/// or on the later members of its family (sm_100f).
enum class Portability : uint8_t { Portable, ArchitectureSpecific, FamilySpecific };

/// One piece of code. It points into the fat binary, which has to outlive it.
struct Entry {
  EntryKind kind = EntryKind::Ptx;
  /// 90 for sm_90 and compute_90.
  uint32_t architecture = 0;
  Portability portability = Portability::Portable;
  Compression compression = Compression::None;
  std::string_view stored;
  uint64_t unpacked_bytes = 0;

  /// As nvcc spells it: "compute_90" for PTX, "sm_90a" for a cubin.
  std::string target_name() const;
  bool runs_on(uint32_t gpu_architecture) const;
  /// The PTX text without its padding, or the cubin's bytes, decompressed.
  std::string unpack() const;
};

struct Container {
  std::vector<Entry> entries;

  /// The newest entry of that kind that runs on the architecture, or null.
  const Entry* best_for(EntryKind kind, uint32_t gpu_architecture) const;
};

struct FatBinary {
  Container main;
  /// With separate compilation (-rdc), `main` has the linked cubin, and each source file has a
  /// container here whose PTX is not yet linked.
  std::vector<Container> unlinked;

  /// Those that have the PTX, one for each source file.
  std::vector<Container> files() const { return unlinked.empty() ? std::vector{main} : unlinked; }
};

/// Reads the container at the start of `bytes`, as in a .fatbin file.
Container read_container(std::string_view bytes);

/// The size of the container that `bytes` start with, by its header.
uint64_t container_bytes(std::string_view bytes);
/// The bytes of a container in the program's memory, where only its own header tells where it ends.
std::string_view container_at(const char* start);

/// Reads what a program hands to __cudaRegisterFatBinary. The pointers in it are trusted, and so is
/// each container's own size.
FatBinary read_registered_fat_binary(const void* wrapper);

}  // namespace warpsim::binary
