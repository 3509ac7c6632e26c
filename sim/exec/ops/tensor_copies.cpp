// Bulk copies of a box of a tensor, and the instructions that edit tensor maps. In shared memory
// the box's rows follow each other, swizzled.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>
#include <vector>

#include "shared/support/bits.h"
#include "shared/support/text.h"
#include "sim/exec/ops/bulk_copies.h"
#include "sim/exec/ops/handlers.h"
#include "sim/memory/tensor_map.h"
#include "sim/numeric/format.h"

namespace warpsim::exec {
namespace {

using events::AccessKind;
using isa::Opcode;
using isa::Space;
using isa::Type;
using memory::kChunkBytes;
using memory::Swizzle;
using memory::TensorElement;
using memory::TensorMap;
using Bytes = std::vector<std::byte>;

constexpr uint32_t kTileAlignment = 128;
/// Repeated, it is a NaN of every type.
constexpr uint16_t kNanFilling = 0x7ff7;

/// The part of a row of the box that lies inside the tensor.
struct Row {
  /// Of its first element, in global memory.
  uint64_t address;
  /// Where that element is, if the box's rows lie end to end.
  uint64_t offset;
  uint64_t bytes;
};

class Box {
 public:
  /// The map is source number `source`, and the coordinates follow it.
  Box(const BulkCopy& copy, size_t source) {
    const unsigned dimensions = copy.instruction().dimensions;
    if (const std::byte* bytes = copy.reach(
            AccessKind::Load,
            {Space::Generic, copy.address(source), TensorMap::kBytes, TensorMap::kAlignment})) {
      std::memcpy(&map_, bytes, sizeof map_);
    }
    if (const std::string_view rule = broken_rule(map_); !rule.empty()) {
      copy.refuse(
          fmt::format("This copy's tensor map is not valid: {}.", rule),
          "Check cuTensorMapEncodeTiled's result, and pass the map as a const __grid_constant__ "
          "parameter, or copy it to device memory.");
    }
    if (map_.interleaving != 0) {
      copy.refuse_unsupported("an interleaved tensor");
    }
    if (map_.last_dimension + 1U != dimensions) {
      copy.refuse(fmt::format("This copy has {}, and its tensor map {}.",
                              counted(dimensions, "dimension"), map_.last_dimension + 1),
                  "Give it a coordinate for each dimension of the map.");
    }
    for (unsigned axis = 0; axis < dimensions; ++axis) {
      corner_[axis] = static_cast<int32_t>(copy.value(source + 1 + axis));
      counts_[axis] = divide_up(map_.box[axis], axis == 0 ? 1 : map_.steps[axis]);
      rows_ *= axis == 0 ? 1 : counts_[axis];
    }
    if (corner_[0] * element_bytes() % kChunkBytes != 0) {
      copy.refuse(fmt::format("This box starts at element {} of its rows, which is no multiple of "
                              "16 bytes.",
                              corner_[0]),
                  "Start it at such a multiple, and skip the first elements in shared memory.",
                  DiagnosticKind::Misaligned);
    }
    if (rows_ * pitch() > isa::SharedLayout::kHardwareSpan) {
      copy.refuse("This copy's box is larger than shared memory.", "Make the map's box smaller.");
    }
  }

  const TensorMap& map() const { return map_; }
  uint32_t element_bytes() const { return bytes_of(map_.element); }
  uint64_t row_bytes() const { return uint64_t{counts_[0]} * element_bytes(); }
  uint64_t bytes() const { return rows_ * row_bytes(); }
  /// With the room that short rows leave in their swizzle.
  uint64_t shared_bytes() const { return rows_ * pitch(); }
  bool starts_before_tensor() const { return std::ranges::min(corner_) < 0; }

  /// Calls `visit(offset in shared memory, offset among rows that lie end to end)`.
  template <class Visit>
  void for_each_chunk(uint64_t shared_address, Visit visit) const {
    for (uint64_t row = 0; row < rows_; ++row) {
      for (uint64_t at = 0; at < row_bytes(); at += kChunkBytes) {
        visit(swizzled(shared_address + row * pitch() + at, map_.swizzle) - shared_address,
              row * row_bytes() + at);
      }
    }
  }

  /// The tensor's rows count as a multiple of `unit` bytes long.
  template <class Visit>
  void for_each_row(uint32_t unit, Visit visit) const {
    const int64_t corner = corner_[0] * element_bytes();
    const int64_t first = std::max<int64_t>(corner, 0);
    const auto length = static_cast<int64_t>(round_up(map_.sizes[0] * element_bytes(), unit));
    const int64_t end = std::min(corner + static_cast<int64_t>(row_bytes()), length);
    for (uint64_t row = 0; row < rows_ && first < end; ++row) {
      if (const std::optional<uint64_t> start = start_of(row)) {
        visit(Row{*start + first, row * row_bytes() + (first - corner),
                  static_cast<uint64_t>(end - first)});
      }
    }
  }

 private:
  uint64_t pitch() const { return std::max<uint64_t>(row_bytes(), span_of(map_.swizzle)); }

  /// Nothing for a row outside the tensor.
  std::optional<uint64_t> start_of(uint64_t row) const {
    uint64_t address = map_.address;
    for (unsigned axis = 1; axis <= map_.last_dimension; row /= counts_[axis++]) {
      const uint64_t place = corner_[axis] + row % counts_[axis] * map_.steps[axis];
      if (place >= map_.sizes[axis]) {
        return std::nullopt;
      }
      address += place * map_.strides[axis - 1];
    }
    return address;
  }

  TensorMap map_{};
  std::array<int64_t, TensorMap::kMostDimensions> corner_{};
  std::array<uint32_t, TensorMap::kMostDimensions> counts_{};
  uint64_t rows_ = 1;
};

void round_to_tf32(std::span<std::byte> row) {
  using numeric::kSingle;
  using numeric::kTf32;
  for (size_t at = 0; at < row.size(); at += sizeof(uint32_t)) {
    uint32_t bits = 0;
    std::memcpy(&bits, &row[at], sizeof bits);
    bits = numeric::encode<kTf32>(numeric::value_of<kSingle>(bits), isa::Rounding::Nearest)
           << (kSingle.fraction_bits - kTf32.fraction_bits);
    std::memcpy(&row[at], &bits, sizeof bits);
  }
}

Bytes read_box(const BulkCopy& copy, const Box& box) {
  Bytes tile(box.bytes());
  for (size_t at = 0; box.map().fills_with_nan != 0 && at < tile.size(); at += sizeof kNanFilling) {
    std::memcpy(&tile[at], &kNanFilling, sizeof kNanFilling);
  }
  box.for_each_row(1, [&](const Row& row) {
    if (const std::byte* const from =
            copy.reach(AccessKind::Load, {Space::Global, row.address, row.bytes, kChunkBytes})) {
      std::memcpy(&tile[row.offset], from, row.bytes);
    }
    if (box.map().element >= TensorElement::Tf32) {
      round_to_tf32({&tile[row.offset], row.bytes});
    }
  });
  return tile;
}

void load_box(const BulkCopy& copy) {
  const Box box(copy, 1);
  const Bytes tile = read_box(copy, box);
  copy.deliver(2 + copy.instruction().dimensions, tile.size(), [&](uint64_t place) {
    if (std::byte* const to = copy.reach(
            AccessKind::Store, {Space::Shared, place, box.shared_bytes(), kTileAlignment})) {
      box.for_each_chunk(place, [&](uint64_t there, uint64_t here) {
        std::memcpy(to + there, &tile[here], kChunkBytes);
      });
    }
  });
}

bool can_combine(Type type, isa::Combine combine) {
  using enum isa::Combine;
  const bool is_bound = combine == Min || combine == Max;
  switch (type) {
    case Type::U32:
      return true;
    case Type::S32:
    case Type::U64:
      return combine != Inc && combine != Dec;
    case Type::S64:
      return is_bound;
    case Type::F16:
    case Type::BF16:
      return is_bound || combine == Add;
    default:
      return isa::is_float(type) && combine == Add;
  }
}

/// The map says what a reduction combines.
isa::Instruction reduction_for(const BulkCopy& copy, TensorElement element) {
  constexpr auto kTypes =
      std::to_array({Type::U8, Type::U16, Type::U32, Type::S32, Type::U64, Type::S64, Type::F16,
                     Type::F32, Type::F32, Type::F64, Type::BF16, Type::F32, Type::F32});
  isa::Instruction reduction{.type = kTypes[static_cast<size_t>(element)],
                             .combine = copy.instruction().combine};
  if (element == TensorElement::F32Ftz || element == TensorElement::Tf32Ftz) {
    reduction.flags.add(isa::Flag::Ftz);
  }
  if (reduction.combine != isa::Combine::None && !can_combine(reduction.type, reduction.combine)) {
    copy.refuse("This reduction does not exist for the type of its tensor's elements.",
                "Unsigned integers of 32 bits have all, and floats have the sum.");
  }
  return reduction;
}

void store_box(const BulkCopy& copy) {
  const Box box(copy, 0);
  if (box.starts_before_tensor()) {
    copy.refuse("This store's box starts before its tensor.",
                "Only a load can have negative coordinates.");
  }
  const isa::Instruction reduction = reduction_for(copy, box.map().element);
  const uint64_t place = copy.address(1 + copy.instruction().dimensions);
  const std::byte* const from =
      copy.reach(AccessKind::Load, {Space::Shared, place, box.shared_bytes(), kTileAlignment});
  if (from == nullptr) {
    return;
  }
  Bytes tile(box.bytes());
  box.for_each_chunk(place, [&](uint64_t there, uint64_t here) {
    std::memcpy(&tile[here], from + there, kChunkBytes);
  });
  // A GPU writes whole chunks, also where the last reaches past the edge.
  box.for_each_row(kChunkBytes, [&](const Row& row) {
    copy.write(reduction, Space::Global, row.address, kChunkBytes, {&tile[row.offset], row.bytes});
  });
}

void replace_field(const BulkCopy& copy) {
  const isa::Instruction& instruction = copy.instruction();
  std::byte* const place =
      copy.reach(AccessKind::Store,
                 {instruction.space, copy.address(0), TensorMap::kBytes, TensorMap::kAlignment});
  if (place == nullptr) {
    return;
  }
  TensorMap map{};
  std::memcpy(&map, place, sizeof map);
  const uint64_t value = copy.value(instruction.sources.size() - 1);
  const auto of_axis = [&](auto& fields) {
    if (const uint64_t axis = copy.value(1); axis < fields.size()) {
      fields[axis] = value;
    }
  };
  // clang-format off
  switch (instruction.map_field) {
    case isa::MapField::Address:      map.address = value; break;
    case isa::MapField::Rank:         map.last_dimension = value; break;
    case isa::MapField::Box:          of_axis(map.box); break;
    case isa::MapField::Size:         of_axis(map.sizes); break;
    case isa::MapField::Stride:       of_axis(map.strides); break;
    case isa::MapField::Step:         of_axis(map.steps); break;
    case isa::MapField::Element:      map.element = static_cast<TensorElement>(value); break;
    case isa::MapField::Interleaving: map.interleaving = value; break;
    case isa::MapField::Swizzle:      map.swizzle = static_cast<Swizzle>(value); break;
    default:                          map.fills_with_nan = value; break;
  }
  // clang-format on
  std::memcpy(place, &map, sizeof map);
}

/// The warp makes one copy.
void copy_map(Context& context, const Step& step, LaneMask lanes) {
  const BulkCopy copy(context, step, lanes.first());
  if (const std::byte* from =
          copy.reach(AccessKind::Load,
                     {Space::Shared, copy.address(1), TensorMap::kBytes, TensorMap::kAlignment})) {
    copy.write(copy.instruction(), Space::Global, copy.address(0), TensorMap::kAlignment,
               {from, TensorMap::kBytes});
  }
}

}  // namespace

Handler tensor_copy_handler(const isa::Instruction& instruction) {
  const size_t plain_sources = instruction.sources.size() - instruction.dimensions -
                               (instruction.has(isa::Flag::Multicast) ? 1 : 0);
  // clang-format off
  switch (instruction.opcode) {
    case Opcode::TensorLoad:    return plain_sources == 3 ? for_each_issuer<load_box> : nullptr;
    case Opcode::TensorStore:   return plain_sources == 2 ? for_each_issuer<store_box> : nullptr;
    case Opcode::MapReplace:    return for_each_issuer<replace_field>;
    case Opcode::MapCopy:       return copy_map;
    default:                    return nullptr;
  }
  // clang-format on
}

}  // namespace warpsim::exec
