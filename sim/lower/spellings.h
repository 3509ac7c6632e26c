// How PTX spells each type, modifier and special register. A new one is one line here.
#pragma once

#include <array>
#include <string_view>

#include "sim/isa/instruction.h"

namespace warpsim::lower {

template <class T>
struct Spelling {
  std::string_view word;
  T value;
};

// clang-format off
inline constexpr auto kTypeSpellings = std::to_array<Spelling<isa::Type>>({
    {"pred", isa::Type::Pred},
    {"b8", isa::Type::B8}, {"b16", isa::Type::B16}, {"b32", isa::Type::B32}, {"b64", isa::Type::B64},
    {"u8", isa::Type::U8}, {"u16", isa::Type::U16}, {"u32", isa::Type::U32}, {"u64", isa::Type::U64},
    {"s8", isa::Type::S8}, {"s16", isa::Type::S16}, {"s32", isa::Type::S32}, {"s64", isa::Type::S64},
    {"f16", isa::Type::F16}, {"bf16", isa::Type::BF16}, {"tf32", isa::Type::TF32},
    {"f32", isa::Type::F32}, {"f64", isa::Type::F64},
    {"u16x2", isa::Type::U16x2}, {"s16x2", isa::Type::S16x2},
    {"f16x2", isa::Type::F16x2}, {"bf16x2", isa::Type::BF16x2},
    {"e4m3x2", isa::Type::E4M3x2}, {"e5m2x2", isa::Type::E5M2x2},
    {"u2", isa::Type::U2}, {"s2", isa::Type::S2}, {"u4", isa::Type::U4}, {"s4", isa::Type::S4},
    {"b1", isa::Type::B1}, {"e4m3", isa::Type::E4M3}, {"e5m2", isa::Type::E5M2},
});

/// A row of the instruction table allows a flag by this same word.
inline constexpr auto kFlagSpellings = std::to_array<Spelling<isa::Flag>>({
    {"ftz", isa::Flag::Ftz},
    {"noftz", isa::Flag::NoFtz},
    {"sat", isa::Flag::Sat},
    {"satfinite", isa::Flag::SatFinite},
    {"relu", isa::Flag::Relu},
    {"NaN", isa::Flag::NaN},
    {"xorsign", isa::Flag::XorSign},
    {"abs", isa::Flag::Abs},
    {"approx", isa::Flag::Approx},
    {"full", isa::Flag::Full},
    {"cc", isa::Flag::Cc},
    {"clamp", isa::Flag::Clamp},
    {"wrap", isa::Flag::Wrap},
    {"shiftamt", isa::Flag::ShiftAmount},
    {"nc", isa::Flag::NonCoherent},
    {"uni", isa::Flag::Uniform},
    {"aligned", isa::Flag::Aligned},
    {"po", isa::Flag::PlusOne},
    {"shr7", isa::Flag::Shift7},
    {"shr15", isa::Flag::Shift15},
    {"popc", isa::Flag::Popc},
    {"trans", isa::Flag::Transpose},
    {"trap", isa::Flag::Trap},
    {"zero", isa::Flag::Zero},
    {"noinc", isa::Flag::NoIncrement},
    {"expect_tx", isa::Flag::ExpectBytes},
    {"noComplete", isa::Flag::NoComplete},
    {"read", isa::Flag::SourcesOnly},
    {"tile", isa::Flag::Tiled},
    {"multicast::cluster", isa::Flag::Multicast},
});

inline constexpr auto kDimensionSpellings = std::to_array<Spelling<uint8_t>>({
    {"1d", 1}, {"2d", 2}, {"3d", 3}, {"4d", 4}, {"5d", 5},
});

inline constexpr auto kMapFieldSpellings = std::to_array<Spelling<isa::MapField>>({
    {"global_address", isa::MapField::Address}, {"rank", isa::MapField::Rank},
    {"box_dim", isa::MapField::Box}, {"global_dim", isa::MapField::Size},
    {"global_stride", isa::MapField::Stride}, {"element_stride", isa::MapField::Step},
    {"elemtype", isa::MapField::Element}, {"interleave_layout", isa::MapField::Interleaving},
    {"swizzle_mode", isa::MapField::Swizzle}, {"fill_mode", isa::MapField::Filling},
});

inline constexpr auto kGeometrySpellings = std::to_array<Spelling<isa::Geometry>>({
    {"1d", isa::Geometry::Line}, {"2d", isa::Geometry::Plane}, {"3d", isa::Geometry::Volume},
    {"a1d", isa::Geometry::Lines}, {"a2d", isa::Geometry::Planes},
    {"cube", isa::Geometry::Cube}, {"acube", isa::Geometry::Cubes},
});

inline constexpr auto kRoundingSpellings = std::to_array<Spelling<isa::Rounding>>({
    {"rn", isa::Rounding::Nearest}, {"rz", isa::Rounding::Zero}, {"rm", isa::Rounding::Down},
    {"rp", isa::Rounding::Up}, {"rna", isa::Rounding::NearestAway},
});

inline constexpr auto kIntegerRoundingSpellings = std::to_array<Spelling<isa::Rounding>>({
    {"rni", isa::Rounding::Nearest}, {"rzi", isa::Rounding::Zero}, {"rmi", isa::Rounding::Down},
    {"rpi", isa::Rounding::Up},
});

inline constexpr auto kCompareSpellings = std::to_array<Spelling<isa::Compare>>({
    {"eq", isa::Compare::Eq}, {"ne", isa::Compare::Ne},
    {"lt", isa::Compare::Lt}, {"le", isa::Compare::Le}, {"gt", isa::Compare::Gt}, {"ge", isa::Compare::Ge},
    {"lo", isa::Compare::Lt}, {"ls", isa::Compare::Le}, {"hi", isa::Compare::Gt}, {"hs", isa::Compare::Ge},
    {"equ", isa::Compare::Equ}, {"neu", isa::Compare::Neu},
    {"ltu", isa::Compare::Ltu}, {"leu", isa::Compare::Leu}, {"gtu", isa::Compare::Gtu}, {"geu", isa::Compare::Geu},
    {"num", isa::Compare::Num}, {"nan", isa::Compare::Nan},
});

inline constexpr auto kCombineSpellings = std::to_array<Spelling<isa::Combine>>({
    {"and", isa::Combine::And}, {"or", isa::Combine::Or}, {"xor", isa::Combine::Xor},
    {"add", isa::Combine::Add}, {"min", isa::Combine::Min}, {"max", isa::Combine::Max},
    {"inc", isa::Combine::Inc}, {"dec", isa::Combine::Dec},
    {"exch", isa::Combine::Exch}, {"cas", isa::Combine::Cas}, {"popc", isa::Combine::Popc},
});

/// A plain .param stands as CallParameter until its operand shows which kind it is.
inline constexpr auto kSpaceSpellings = std::to_array<Spelling<isa::Space>>({
    {"global", isa::Space::Global}, {"const", isa::Space::Constant}, {"local", isa::Space::Local},
    {"shared", isa::Space::Shared}, {"shared::cta", isa::Space::Shared}, {"shared::cluster", isa::Space::Shared},
    {"param", isa::Space::CallParameter}, {"param::func", isa::Space::CallParameter},
    {"param::entry", isa::Space::KernelParameter},
});

inline constexpr auto kOrderSpellings = std::to_array<Spelling<isa::Order>>({
    {"weak", isa::Order::Weak}, {"volatile", isa::Order::Volatile}, {"relaxed", isa::Order::Relaxed},
    {"acquire", isa::Order::Acquire}, {"release", isa::Order::Release},
    {"acq_rel", isa::Order::AcqRel}, {"sc", isa::Order::Sequential},
});

inline constexpr auto kScopeSpellings = std::to_array<Spelling<isa::Scope>>({
    {"cta", isa::Scope::Block}, {"cluster", isa::Scope::Cluster},
    {"gpu", isa::Scope::Gpu}, {"gl", isa::Scope::Gpu}, {"sys", isa::Scope::System},
});

inline constexpr auto kVectorSpellings = std::to_array<Spelling<uint8_t>>({
    {"v2", 2}, {"v4", 4}, {"v8", 8},
});

inline constexpr auto kHintSpellings = std::to_array<std::string_view>({
    "ca", "cg", "cs", "lu", "cv", "wb", "wt", "mmio", "L1", "L2",
    "L1::evict_normal", "L1::evict_unchanged", "L1::evict_first", "L1::evict_last", "L1::no_allocate",
    "L2::evict_normal", "L2::evict_unchanged", "L2::evict_first", "L2::evict_last",
    "L2::cache_hint", "L2::64B", "L2::128B", "L2::256B",
});

inline constexpr auto kSpecialSpellings = std::to_array<Spelling<isa::Special>>({
    {"%tid.x", isa::Special::ThreadX}, {"%tid.y", isa::Special::ThreadY}, {"%tid.z", isa::Special::ThreadZ},
    {"%ntid.x", isa::Special::BlockSizeX}, {"%ntid.y", isa::Special::BlockSizeY}, {"%ntid.z", isa::Special::BlockSizeZ},
    {"%ctaid.x", isa::Special::BlockX}, {"%ctaid.y", isa::Special::BlockY}, {"%ctaid.z", isa::Special::BlockZ},
    {"%nctaid.x", isa::Special::GridSizeX},
    {"%nctaid.y", isa::Special::GridSizeY},
    {"%nctaid.z", isa::Special::GridSizeZ},
    {"%clusterid.x", isa::Special::ClusterX},
    {"%clusterid.y", isa::Special::ClusterY},
    {"%clusterid.z", isa::Special::ClusterZ},
    {"%nclusterid.x", isa::Special::ClusterCountX},
    {"%nclusterid.y", isa::Special::ClusterCountY},
    {"%nclusterid.z", isa::Special::ClusterCountZ},
    {"%cluster_ctaid.x", isa::Special::InClusterX},
    {"%cluster_ctaid.y", isa::Special::InClusterY},
    {"%cluster_ctaid.z", isa::Special::InClusterZ},
    {"%cluster_nctaid.x", isa::Special::ClusterSizeX},
    {"%cluster_nctaid.y", isa::Special::ClusterSizeY},
    {"%cluster_nctaid.z", isa::Special::ClusterSizeZ},
    {"%cluster_ctarank", isa::Special::ClusterRank}, {"%cluster_nctarank", isa::Special::ClusterBlocks},
    {"%is_explicit_cluster", isa::Special::IsExplicitCluster},
    {"%envreg1", isa::Special::WorkspaceHigh}, {"%envreg2", isa::Special::WorkspaceLow},
    {"%laneid", isa::Special::Lane}, {"%lanemask_eq", isa::Special::LanesEq},
    {"%lanemask_lt", isa::Special::LanesLt}, {"%lanemask_le", isa::Special::LanesLe},
    {"%lanemask_gt", isa::Special::LanesGt}, {"%lanemask_ge", isa::Special::LanesGe},
    {"%warpid", isa::Special::Warp}, {"%nwarpid", isa::Special::WarpCount},
    {"%smid", isa::Special::Sm}, {"%nsmid", isa::Special::SmCount}, {"%gridid", isa::Special::GridId},
    {"%clock", isa::Special::Clock}, {"%clock64", isa::Special::Clock}, {"%clock_hi", isa::Special::ClockHigh},
    {"%globaltimer", isa::Special::Timer}, {"%globaltimer_lo", isa::Special::Timer},
    {"%globaltimer_hi", isa::Special::TimerHigh},
    {"%dynamic_smem_size", isa::Special::DynamicSharedBytes},
    {"%total_smem_size", isa::Special::TotalSharedBytes},
    {"%aggr_smem_size", isa::Special::AggregateSharedBytes},
});
// clang-format on

/// The value that `word` spells, or null.
template <class T, size_t N>
constexpr const T* find_spelled(const std::array<Spelling<T>, N>& spellings,
                                std::string_view word) {
  for (const Spelling<T>& spelling : spellings) {
    if (spelling.word == word) {
      return &spelling.value;
    }
  }
  return nullptr;
}

}  // namespace warpsim::lower
