// wgmma: four warps multiply 64 rows of A with B, which lies in shared memory. Each warp computes
// its 16 rows as it issues the instruction, and they meet in wgmma.wait_group.
#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <vector>

#include "sim/exec/address_spaces.h"
#include "sim/exec/ops/fragments.h"
#include "sim/exec/ops/handlers.h"
#include "sim/exec/ops/raw_access.h"
#include "sim/memory/tensor_map.h"
#include "sim/numeric/matrix.h"

namespace warpsim::exec {
namespace {

using isa::Type;
using memory::kChunkBytes;
using memory::Swizzle;
using numeric::kTileLines;

/// A warp has two bands of A, and every factor's lines are two tiles long.
constexpr unsigned kBands = 2;
constexpr unsigned kDepth = 2;
constexpr unsigned kTilesOfA = kBands * kDepth;
/// So many bands of B are multiplied at once.
constexpr unsigned kMostColumns = numeric::kMostTiles / kBands;

/// As a register holds it: 8 lines of a chunk each.
struct alignas(kVectorAlignment) Tile {
  Lanes<uint32_t> words;
};

struct FactorForm {
  /// Its lines in shared memory cross k.
  bool is_transposed = false;
  /// The sign bits of a word, if it is negated.
  uint32_t signs = 0;
};

struct Plan {
  numeric::MatrixFunction function;
  numeric::MatrixProduct product;
  /// A descriptor, or the tiles band by band.
  std::vector<Location> a;
  Location b;
  Location keeps_sum;
  FactorForm form_of_a;
  FactorForm form_of_b;
  /// For each 8 columns, those of the two bands.
  std::vector<Location> sum;
  unsigned registers_per_tile;
};

/// A factor in shared memory, as a descriptor gives it.
class SharedFactor {
 public:
  SharedFactor(Context& context, isa::Pc pc, uint64_t descriptor, FactorForm form)
      : context_(context),
        pc_(pc),
        form_(form),
        start_(context.code.program.shared.address_at(bytes_in(descriptor, 0))),
        leading_(bytes_in(descriptor, kLeadingShift)),
        stride_(bytes_in(descriptor, kStrideShift)),
        first_line_((descriptor >> kFirstLineShift) % kTileLines),
        swizzle_(static_cast<Swizzle>((4 - (descriptor >> kSwizzleShift)) % 4)),
        region_(find_region(context, isa::Space::Shared, start_).value_or(Region{})) {}

  void read(unsigned band, unsigned along, Tile& tile) const {
    std::array<std::array<uint16_t, kTileLines>, kTileLines> lines{};
    const uint64_t first = start_ + offset_of(band, along);
    for (unsigned line = 0; line < kTileLines; ++line) {
      const uint64_t address =
          swizzled(first + uint64_t{line} * span_of(swizzle_), swizzle_, first_line_);
      if (const std::byte* const chunk = locate(address)) {
        std::memcpy(&lines[line], chunk, kChunkBytes);
      }
      if (!context_.sync_observers.empty()) {
        context_.sync_observers.raise(&events::WarpObserver::on_span,
                                      events::SpanAccess{pc_, 0, events::AccessKind::Load,
                                                         isa::Space::Shared, address, kChunkBytes});
      }
    }
    for (unsigned line = 0; form_.is_transposed && line < kTileLines; ++line) {
      for (unsigned other = 0; other < line; ++other) {
        std::swap(lines[line][other], lines[other][line]);
      }
    }
    std::memcpy(&tile, &lines, sizeof lines);
  }

 private:
  static constexpr unsigned kLeadingShift = 16;
  static constexpr unsigned kStrideShift = 32;
  static constexpr unsigned kFirstLineShift = 49;
  static constexpr unsigned kSwizzleShift = 62;

  static uint64_t bytes_in(uint64_t descriptor, unsigned shift) {
    return (descriptor >> shift) * kChunkBytes % isa::SharedLayout::kHardwareSpan;
  }

  uint64_t offset_of(uint64_t band, uint64_t along) const {
    if (swizzle_ == Swizzle::None) {
      return band * stride_ + along * leading_;
    }
    const unsigned chunks = span_of(swizzle_) / kChunkBytes;
    return form_.is_transposed
               ? band % chunks * kChunkBytes + band / chunks * leading_ + along * stride_
               : band * stride_ + along * kChunkBytes;
  }

  const std::byte* locate(uint64_t address) const {
    return region_.holds(address, kChunkBytes)
               ? host_address(context_, region_, address)
               : locate_span(context_, pc_, 0, events::AccessKind::Load,
                             {isa::Space::Shared, address, kChunkBytes, kChunkBytes})
                     .host;
  }

  Context& context_;
  const isa::Pc pc_;
  const FactorForm form_;
  const uint64_t start_;
  const uint64_t leading_;
  const uint64_t stride_;
  const uint32_t first_line_;
  const Swizzle swizzle_;
  const Region region_;
};

template <size_t kTiles>
std::array<const void*, kTiles> negated(std::array<Tile, kTiles>& tiles, uint32_t signs) {
  std::array<const void*, kTiles> registers{};
  for (size_t index = 0; index < kTiles; ++index) {
    for (uint32_t& word : tiles[index].words) {
      word ^= signs;
    }
    registers[index] = &tiles[index];
  }
  return registers;
}

std::array<Tile, kTilesOfA> read_a(Context& context, isa::Pc pc, const Plan& plan, unsigned warp) {
  std::array<Tile, kTilesOfA> tiles{};
  if (plan.a.size() == kTilesOfA) {
    for (unsigned tile = 0; tile < kTilesOfA; ++tile) {
      std::memcpy(&tiles[tile], context.registers.read<std::byte>(plan.a[tile]), sizeof(Tile));
    }
    return tiles;
  }
  const SharedFactor a(context, pc, context.registers.lane(plan.a[0], 0), plan.form_of_a);
  for (unsigned tile = 0; tile < kTilesOfA; ++tile) {
    a.read(warp * kBands + tile / kDepth, tile % kDepth, tiles[tile]);
  }
  return tiles;
}

void multiply(Context& context, const Step& step, LaneMask lanes) {
  require_whole_warp(context, step, lanes);
  const auto& plan = *static_cast<const Plan*>(context.code.extras[step.pc].plan.get());
  const unsigned warp = context.warp->index % isa::kWarpsPerWarpgroup;
  std::array<Tile, kTilesOfA> a = read_a(context, step.pc, plan, warp);
  const auto first = negated(a, plan.form_of_a.signs);
  const SharedFactor b(context, step.pc, context.registers.lane(plan.b, 0), plan.form_of_b);
  const bool keeps_sum = context.registers.lane(plan.keeps_sum, 0) != 0;
  const Tile zeros{};

  const unsigned per_tile = plan.registers_per_tile;
  const unsigned all_columns = plan.sum.size() / per_tile / kBands;
  std::array<Tile, size_t{kMostColumns} * kDepth> tiles{};
  for (unsigned start = 0; start < all_columns; start += kMostColumns) {
    numeric::MatrixProduct product = plan.product;
    const unsigned columns = product.second.bands = std::min(kMostColumns, all_columns - start);
    for (unsigned tile = 0; tile < columns * kDepth; ++tile) {
      b.read(start + tile / kDepth, tile % kDepth, tiles[tile]);
    }
    std::array<const void*, numeric::kMostRegisters> addend{};
    std::array<void*, numeric::kMostRegisters> result{};
    for (unsigned index = 0; index < kBands * columns * per_tile; ++index) {
      const unsigned tile = index / per_tile;
      const unsigned listed = (start + tile % columns) * kBands + tile / columns;
      result[index] =
          context.registers.write<std::byte>(plan.sum[listed * per_tile + index % per_tile]);
      addend[index] = keeps_sum ? result[index] : &zeros;
    }
    plan.function(product, {first.data(), negated(tiles, plan.form_of_b.signs).data(),
                            addend.data(), result.data()});
  }
}

uint32_t sign_bits_of(Type type) {
  const unsigned bits = isa::bits_of(type);
  return bits == 8 ? 0x80808080 : bits == 16 ? 0x80008000 : 0x80000000;
}

/// The literals that end the instruction: for floats the two signs, and for 16 bits whether each
/// factor in shared memory is transposed.
bool read_forms(const isa::Program& program, std::span<const isa::Operand> literals, Plan& plan) {
  const Type type = plan.product.first.type;
  const size_t signs = plan.product.result_type == Type::S32 ? 0 : 2;
  const size_t layouts = isa::bits_of(type) != 16 ? 0 : plan.a.size() == 1 ? 2 : 1;
  if (literals.size() != signs + layouts ||
      !std::ranges::all_of(literals, &isa::Operand::is_literal)) {
    return false;
  }
  const auto is_one = [&](size_t index) { return program.literal(literals[index]) == 1; };
  plan.form_of_a = {layouts == 2 && is_one(signs),
                    signs == 0 || is_one(0) ? 0 : sign_bits_of(type)};
  plan.form_of_b = {layouts != 0 && is_one(literals.size() - 1),
                    signs == 0 || is_one(1) ? 0 : sign_bits_of(type)};
  return true;
}

}  // namespace

Handler warpgroup_product_handler(Code& code, const Step& step) {
  const isa::Instruction& instruction = *step.instruction;
  const auto locate = [&](isa::Operand operand) { return code.layout.locate(operand); };
  const std::span<const isa::Operand> sources =
      std::span(instruction.sources).first(instruction.sources.size() - instruction.results.size());
  const size_t of_a = instruction.sources_of_a();
  Plan plan{.product = {.first = {instruction.source_type, kBands},
                        .second = {instruction.third_type},
                        .depth = kDepth,
                        .addend_type = instruction.type,
                        .result_type = instruction.type,
                        .saturates = instruction.has(isa::Flag::SatFinite),
                        .is_of_warpgroup = true},
            .registers_per_tile = instruction.type == Type::F16 ? 1U : 2U};
  plan.function = numeric::matrix_function(plan.product);
  if (plan.function == nullptr || sources.size() < of_a + 2 ||
      instruction.results.size() !=
          instruction.shape.n / kTileLines * kBands * plan.registers_per_tile) {
    return nullptr;
  }
  for (unsigned tile = 0; tile < of_a; ++tile) {
    plan.a.push_back(locate(sources[tile % kDepth * kBands + tile / kDepth]));
  }
  plan.b = locate(sources[of_a]);
  plan.keeps_sum = locate(sources[of_a + 1]);
  std::ranges::transform(instruction.results, std::back_inserter(plan.sum), locate);
  if (!read_forms(code.program, sources.subspan(of_a + 2), plan)) {
    return nullptr;
  }
  code.extras[step.pc].plan = std::make_shared<const Plan>(std::move(plan));
  return multiply;
}

}  // namespace warpsim::exec
