#include "shared/binary/fat_binary.h"

#include <cstddef>
#include <cstring>
#include <limits>
#include <tuple>

#include "shared/binary/bytes.h"
#include "shared/binary/decompress.h"

namespace warpsim::binary {
namespace {

constexpr uint32_t kWrapperMagic = 0x466243b1;
constexpr uint32_t kContainerMagic = 0xBA55ED50;
constexpr uint32_t kLinkedWrapperVersion = 2;

constexpr uint16_t kPtxKind = 1;
constexpr uint16_t kCubinKind = 2;

constexpr uint64_t kLz4Flag = 0x2000;
constexpr uint64_t kZstdFlag = 0x8000;
constexpr uint64_t kArchitectureSpecificFlag = 0x100000;
constexpr uint64_t kFamilySpecificFlag = 0x200000;

struct Wrapper {
  uint32_t magic;
  uint32_t version;
  const char* container;
  /// Ends with a null. Only a linked wrapper has it.
  const char* const* unlinked;
};

struct ContainerHeader {
  uint32_t magic;
  uint16_t version;
  uint16_t header_bytes;
  uint64_t entries_bytes;
};

/// The part that all entries have. Names and compiler options may follow, up to `header_bytes`.
struct EntryHeader {
  uint16_t kind;
  uint16_t version;
  uint32_t header_bytes;
  uint64_t payload_bytes;
  uint32_t compressed_bytes;
  uint32_t unused_20[2];
  uint32_t architecture;
  uint64_t unused_32;
  uint64_t flags;
  uint64_t unused_48;
  uint64_t unpacked_bytes;
};
static_assert(offsetof(EntryHeader, architecture) == 28 && sizeof(EntryHeader) == 64);

ContainerHeader container_header(const Bytes& bytes) {
  const auto header = bytes.read<ContainerHeader>(0);
  if (header.magic != kContainerMagic || header.header_bytes < sizeof header) {
    throw damaged("it does not begin as a fat binary does");
  }
  return header;
}

Compression compression_of(uint64_t flags) {
  if ((flags & kZstdFlag) != 0) {
    return Compression::Zstd;
  }
  return (flags & kLz4Flag) != 0 ? Compression::Lz4 : Compression::None;
}

Portability portability_of(uint64_t flags) {
  if ((flags & kArchitectureSpecificFlag) != 0) {
    return Portability::ArchitectureSpecific;
  }
  return (flags & kFamilySpecificFlag) != 0 ? Portability::FamilySpecific : Portability::Portable;
}

Entry entry_of(const EntryHeader& header, const Bytes& payload) {
  Entry entry{.kind = header.kind == kPtxKind ? EntryKind::Ptx : EntryKind::Cubin,
              .architecture = header.architecture,
              .portability = portability_of(header.flags),
              .compression = compression_of(header.flags),
              .stored = payload.view(),
              .unpacked_bytes = payload.size()};
  if (entry.compression != Compression::None) {
    entry.stored = payload.part(0, header.compressed_bytes, "compressed data").view();
    entry.unpacked_bytes = header.unpacked_bytes;
  }
  return entry;
}

std::string decompressed(const Entry& entry) {
  switch (entry.compression) {
    case Compression::Zstd:
      return decompress_zstd(entry.stored, entry.unpacked_bytes);
    case Compression::Lz4:
      return decompress_lz4(entry.stored, entry.unpacked_bytes);
    case Compression::None:
      break;
  }
  return std::string(entry.stored);
}

/// Newer is better, and of equally new entries the one made for that very GPU.
auto preference(const Entry& entry) {
  return std::tuple(entry.architecture, entry.portability == Portability::ArchitectureSpecific,
                    entry.portability == Portability::FamilySpecific);
}

}  // namespace

std::string Entry::target_name() const {
  std::string name = (kind == EntryKind::Ptx ? "compute_" : "sm_") + std::to_string(architecture);
  if (portability != Portability::Portable) {
    name += portability == Portability::ArchitectureSpecific ? 'a' : 'f';
  }
  return name;
}

bool Entry::runs_on(uint32_t gpu_architecture) const {
  if (portability == Portability::ArchitectureSpecific) {
    return architecture == gpu_architecture;
  }
  // Only portable PTX outlives its major version.
  const bool any_major = kind == EntryKind::Ptx && portability == Portability::Portable;
  return architecture <= gpu_architecture &&
         (any_major || architecture / 10 == gpu_architecture / 10);
}

std::string Entry::unpack() const {
  std::string content = decompressed(*this);
  if (kind == EntryKind::Ptx) {
    content.resize(std::strlen(content.c_str()));
  }
  return content;
}

const Entry* Container::best_for(EntryKind kind, uint32_t gpu_architecture) const {
  const Entry* best = nullptr;
  for (const Entry& entry : entries) {
    if (entry.kind == kind && entry.runs_on(gpu_architecture) &&
        (best == nullptr || preference(entry) > preference(*best))) {
      best = &entry;
    }
  }
  return best;
}

Container read_container(std::string_view bytes) {
  const Bytes whole(bytes, "a fat binary");
  const ContainerHeader outer = container_header(whole);
  const Bytes entries = whole.part(outer.header_bytes, outer.entries_bytes, "the list of entries");

  Container container;
  for (uint64_t offset = 0; offset < entries.size();) {
    const auto header = entries.read<EntryHeader>(offset);
    if (header.header_bytes < sizeof header) {
      throw damaged("an entry's header is too short");
    }
    const Bytes payload =
        entries.part(offset + header.header_bytes, header.payload_bytes, "an entry");
    // Other kinds, such as the input of link-time optimization, hold nothing that can run.
    if (header.kind == kPtxKind || header.kind == kCubinKind) {
      container.entries.push_back(entry_of(header, payload));
    }
    offset += header.header_bytes + payload.size();
  }
  return container;
}

uint64_t container_bytes(std::string_view bytes) {
  const ContainerHeader header = container_header({bytes, "a fat binary"});
  if (header.entries_bytes > uint64_t{std::numeric_limits<ptrdiff_t>::max()} / 2) {
    throw damaged("a fat binary claims to be larger than memory");
  }
  return header.header_bytes + header.entries_bytes;
}

std::string_view container_at(const char* start) {
  if (start == nullptr) {
    throw damaged("its fat binary is missing");
  }
  return {start, container_bytes({start, sizeof(ContainerHeader)})};
}

FatBinary read_registered_fat_binary(const void* wrapper) {
  const auto* fields = static_cast<const Wrapper*>(wrapper);
  if (fields == nullptr || fields->magic != kWrapperMagic) {
    throw damaged("what it registers is not a fat binary");
  }
  FatBinary binary{.main = read_container(container_at(fields->container))};
  if (fields->version == kLinkedWrapperVersion && fields->unlinked != nullptr) {
    for (const char* const* next = fields->unlinked; *next != nullptr; ++next) {
      binary.unlinked.push_back(read_container(container_at(*next)));
    }
  }
  return binary;
}

}  // namespace warpsim::binary
