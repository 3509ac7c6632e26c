#include "sim/check/shadow.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>

#include "shared/bits.h"

namespace warpsim::check {
namespace {

constexpr uint64_t kMarksPerUnit = 64;

/// Calls `visit(unit, mask)` for the marks of a range, while it returns true. Tells whether it did.
template <class Visit>
bool for_each_unit(uint64_t offset, uint64_t count, Visit visit) {
  while (count > 0) {
    const uint64_t first = offset % kMarksPerUnit;
    const uint64_t taken = std::min(count, kMarksPerUnit - first);
    if (!visit(offset / kMarksPerUnit, zero_extend(~uint64_t{0}, taken) << first)) {
      return false;
    }
    offset += taken;
    count -= taken;
  }
  return true;
}

}  // namespace

Shadow::Shadow(uint64_t bytes) : bytes_(bytes) {
  const uint64_t words = round_up(divide_up(bytes + 1, kWordBytes), kMarksPerUnit);
  mapping_bytes_ = words * (sizeof(Write) + 2 * sizeof(Stamp)) + words * kWordBytes / 8;
  void* mapping = mmap(nullptr, mapping_bytes_, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) {
    throw std::bad_alloc();
  }
  writes_ = static_cast<Write*>(mapping);
  older_ = reinterpret_cast<Stamp*>(writes_ + words);
  newer_ = older_ + words;
  marks_ = reinterpret_cast<uint64_t*>(newer_ + words);
}

Shadow::~Shadow() { munmap(writes_, mapping_bytes_); }

void Shadow::mark(uint64_t offset, uint64_t count, bool set) {
  for_each_unit(offset, count, [&](uint64_t unit, uint64_t mask) {
    marks_[unit] = set ? marks_[unit] | mask : marks_[unit] & ~mask;
    return true;
  });
}

bool Shadow::all_set(uint64_t offset, uint64_t count) const {
  return for_each_unit(offset, count,
                       [&](uint64_t unit, uint64_t mask) { return (marks_[unit] & mask) == mask; });
}

bool Shadow::any_set(uint64_t offset, uint64_t count) const {
  return !for_each_unit(offset, count,
                        [&](uint64_t unit, uint64_t mask) { return (marks_[unit] & mask) == 0; });
}

void Shadow::copy_marks(uint64_t offset, const Shadow& from, uint64_t from_offset, uint64_t count) {
  if (const bool any = from.any_set(from_offset, count); !any || from.all_set(from_offset, count)) {
    return mark(offset, count, any);
  }
  const uint64_t half = count / 2;
  copy_marks(offset, from, from_offset, half);
  copy_marks(offset + half, from, from_offset + half, count - half);
}

}  // namespace warpsim::check
