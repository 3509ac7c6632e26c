// Reads the dynamic section of a loaded file.
#pragma once

#include <link.h>

#include <cstdint>

namespace warpsim::audit {

/// 0 if it has no such entry.
inline uintptr_t value_of(const link_map& file, int64_t tag) {
  for (const Elf64_Dyn* entry = file.l_ld; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == tag) {
      return entry->d_un.d_val;
    }
  }
  return 0;
}

template <class Row>
const Row* table_of(const link_map& file, int64_t tag) {
  return reinterpret_cast<const Row*>(value_of(file, tag));
}

/// Whether the file was linked with a library for whose name `is_meant` holds.
template <class IsMeant>
bool needs_library(const link_map& file, const IsMeant& is_meant) {
  for (const Elf64_Dyn* entry = file.l_ld; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_NEEDED &&
        is_meant(table_of<char>(file, DT_STRTAB) + entry->d_un.d_val)) {
      return true;
    }
  }
  return false;
}

}  // namespace warpsim::audit
