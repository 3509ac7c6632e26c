// One instruction in executable form: an operation, its modifiers, and resolved operands. Nothing
// here is a name or a piece of PTX's syntax.
#pragma once

#include <array>
#include <cstdint>
#include <tuple>
#include <vector>

#include "shared/geometry/warp.h"
#include "sim/isa/table.h"
#include "sim/isa/type.h"

namespace warpsim::isa {

/// How a warp holds a value. A type narrower than 32 bits sits at the low end of a word. Loads and
/// conversions extend it by their type's sign; every reader ignores the bits above its own type.
enum class Storage : uint8_t {
  None,
  Predicate,   // A LaneMask.
  Word,        // Lanes<uint32_t>.
  DoubleWord,  // Lanes<uint64_t>.
};

constexpr Storage storage_of(Type type) {
  if (type == Type::Pred) {
    return Storage::Predicate;
  }
  return bits_of(type) == 64 ? Storage::DoubleWord : Storage::Word;
}

/// An index into Program::registers.
using Register = uint32_t;

enum class Bank : uint8_t { Registers, Literals };

/// Its storage is always that of the type that the table gives the operand; an address is a Word or
/// a DoubleWord. A result may be the very register of a source.
struct Operand {
  /// Into Program::registers or Program::literals.
  uint32_t index = 0;
  Bank bank = Bank::Registers;
  Storage storage = Storage::None;
  bool negated = false;  // Only a predicate that is read, or a source of vmad.

  constexpr bool present() const { return storage != Storage::None; }
  constexpr bool is_register() const { return present() && bank == Bank::Registers; }
  constexpr bool is_literal() const { return bank == Bank::Literals; }
  constexpr bool operator==(const Operand&) const = default;
};

// clang-format off
/// .rn, .rz, .rm, .rp and .rna. A conversion's .rni and its like also set Flag::ToInteger.
enum class Rounding : uint8_t { Unspecified, Nearest, Zero, Down, Up, NearestAway };

/// .lo, .ls, .hi and .hs are Lt, Le, Gt and Ge. Those ending in u also hold where a NaN is met.
enum class Compare : uint8_t {
  None, Eq, Ne, Lt, Le, Gt, Ge, Equ, Neu, Ltu, Leu, Gtu, Geu, Num, Nan,
};

/// How an atomic, a reduction or a comparison's further predicate combines two values.
enum class Combine : uint8_t { None, And, Or, Xor, Add, Min, Max, Inc, Dec, Exch, Cas, Popc };

enum class Space : uint8_t {
  Generic,
  Global,
  Constant,         // Addresses as in Program::constant_space.
  Shared,           // Addresses as in Program::shared.
  Local,            // Addresses are offsets in the thread's stack.
  KernelParameter,  // Addresses are offsets in the launch's parameters.
  CallParameter,    // Lies in the stack, like Local, but a GPU passes it in registers.
};

enum class Order : uint8_t { Weak, Volatile, Relaxed, Acquire, Release, AcqRel, Sequential };
enum class Scope : uint8_t { Unspecified, Block, Cluster, Gpu, System };

enum class Flag : uint8_t {
  Ftz, NoFtz, Sat, SatFinite, Relu, NaN, XorSign, Abs, Approx, Full, ToInteger,
  Cc, Clamp, Wrap, ShiftAmount, NonCoherent, Uniform, Aligned,
  PlusOne, Shift7, Shift15, Popc, Transpose, Trap, Zero, NoIncrement, ExpectBytes,
  NoComplete, SourcesOnly, Tiled, Multicast,
  PastL1,                   // A load that is not to be cached in L1.
  Polls,                    // An access to a word that a loop waits for; see lower/polling.h.
  OfCluster,                // The shared memory may be another block's.
  ColumnMajor, ColumnMajorB,  // The first and the second layout that the instruction names.
};

enum class Geometry : uint8_t { None, Line, Plane, Volume, Lines, Planes, Cube, Cubes };

/// Of a tensor map.
enum class MapField : uint8_t {
  None, Address, Rank, Box, Size, Stride, Step, Element, Interleaving, Swizzle, Filling,
};

/// A thread closes and awaits the groups of each kind by themselves.
enum class AsyncGroup : uint8_t { Copies, BulkStores, Products };

enum class Special : uint8_t {
  None,
  ThreadX, ThreadY, ThreadZ, BlockSizeX, BlockSizeY, BlockSizeZ,
  BlockX, BlockY, BlockZ, GridSizeX, GridSizeY, GridSizeZ,
  Lane, LanesEq, LanesLt, LanesLe, LanesGt, LanesGe,
  Warp, WarpCount, Sm, SmCount, GridId,
  Clock, ClockHigh, Timer, TimerHigh,  // Read as u32, Clock and Timer give their low halves.
  DynamicSharedBytes, TotalSharedBytes, AggregateSharedBytes,
  ClusterX, ClusterY, ClusterZ, ClusterCountX, ClusterCountY, ClusterCountZ,
  InClusterX, InClusterY, InClusterZ, ClusterSizeX, ClusterSizeY, ClusterSizeZ,
  ClusterRank, ClusterBlocks, IsExplicitCluster,
  WorkspaceHigh, WorkspaceLow,  // Where the barrier of a cooperative launch is.
  FrameBase,  // The local address of the running function's part of the stack.
};
// clang-format on

constexpr bool is_between(Special special, Special first, Special last) {
  return special >= first && special <= last;
}

constexpr bool differs_by_lane(Special special) {
  return is_between(special, Special::ThreadX, Special::ThreadZ) ||
         is_between(special, Special::Lane, Special::LanesGe);
}

/// To the nearest, with ties to even.
constexpr bool is_nearest(Rounding rounding) {
  return rounding == Rounding::Unspecified || rounding == Rounding::Nearest;
}

class Flags {
 public:
  constexpr bool has(Flag flag) const { return (bits_ & bit(flag)) != 0; }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr void add(Flag flag) { bits_ |= bit(flag); }
  constexpr Flags without(Flag flag) const {
    Flags rest = *this;
    rest.bits_ &= ~bit(flag);
    return rest;
  }

 private:
  static constexpr uint64_t bit(Flag flag) { return uint64_t{1} << static_cast<unsigned>(flag); }

  uint64_t bits_ = 0;
};

inline constexpr uint32_t kWarpsPerWarpgroup = 4;

/// A product of an m × k and a k × n matrix.
struct MatrixShape {
  uint16_t m = 0;
  uint16_t n = 0;
  uint16_t k = 0;

  constexpr bool operator==(const MatrixShape&) const = default;
};

/// The pieces of an operand that a video instruction takes, as in .b3210 or .h1.
struct Selector {
  /// Of a piece; 0 where the operand has no selector.
  uint8_t bits = 0;
  uint8_t count = 0;
  /// Their numbers, four bits each, with the last in the lowest.
  uint16_t pieces = 0;

  constexpr unsigned piece(unsigned index) const { return (pieces >> (4 * index)) & 0xf; }
};

/// An index into Program::code.
using Pc = uint32_t;

/// An access's base and displacement, as the code has them.
using SpelledAddress = std::tuple<Bank, uint32_t, int64_t>;

struct Instruction {
  Opcode opcode = Opcode::Unsupported;
  Type type = Type::None;
  Type source_type = Type::None;
  Type third_type = Type::None;
  Type fourth_type = Type::None;
  Rounding rounding = Rounding::Unspecified;
  Compare compare = Compare::None;
  Combine combine = Combine::None;
  Space space = Space::Generic;
  Order order = Order::Weak;
  Scope scope = Scope::Unspecified;
  Special special = Special::None;
  /// How many values of `type` a memory access moves for each lane.
  uint8_t elements = 1;
  /// Added by lowering: it stands for no instruction of the PTX, and is not counted.
  bool synthetic = false;
  /// Marks a fused multiply-add that stands for an add or a sub of the PTX, and is counted as that;
  /// and its mul, where nothing else needs the product.
  bool fused = false;
  Geometry geometry = Geometry::None;
  MatrixShape shape;
  /// Of the tensor that it copies.
  uint8_t dimensions = 0;
  MapField map_field = MapField::None;
  /// Of a video instruction's result and first two sources.
  std::array<Selector, 3> selectors;
  Flags flags;

  Operand guard;
  /// As in the table. An operand that was left out is not in the list.
  std::vector<Operand> results;
  std::vector<Operand> sources;
  int64_t displacement = 0;
  /// Branch: a Pc. BranchTable, Call and Unsupported: an index into Program::branch_tables,
  /// Program::calls and Program::unsupported.
  uint32_t target = 0;
  /// An index into Program::origins.
  uint32_t origin = 0;

  bool has(Flag flag) const { return flags.has(flag); }
  Unit unit() const { return row_of(opcode).unit; }
  /// Whether each lane's results follow from its own sources.
  bool is_computation() const {
    return unit() == Unit::Arithmetic || unit() == Unit::Special || opcode == Opcode::Mov ||
           opcode == Opcode::Pack || opcode == Opcode::Unpack || opcode == Opcode::Selp ||
           opcode == Opcode::Slct || opcode == Opcode::ToGeneric || opcode == Opcode::FromGeneric;
  }
  /// Whether it is a barrier that says how many threads it waits for.
  bool has_thread_count() const {
    return unit() == Unit::Barrier && sources.size() > 1 && sources[1].storage == Storage::Word;
  }
  /// Whether a lane may go on with the instruction after it.
  bool falls_through() const {
    return unit() != Unit::Control || opcode == Opcode::Call || guard.present();
  }
  /// Whether lanes may split or wait in it.
  bool ends_basic_block() const {
    return unit() == Unit::Control || unit() == Unit::Collective || unit() == Unit::Barrier;
  }
  /// Whether it is meant to see what other threads write meanwhile.
  bool is_strong_read() const {
    return opcode == Opcode::Atomic || (opcode == Opcode::Load && order != Order::Weak);
  }
  SpelledAddress spelled_address() const {
    return {sources[0].bank, sources[0].index, displacement};
  }
  bool reads_time() const { return is_between(special, Special::Clock, Special::TimerHigh); }
  bool is_bulk_copy() const { return opcode >= Opcode::BulkLoad && opcode <= Opcode::TensorStore; }
  /// Whether it is a copy whose bytes an mbarrier counts.
  bool signals_mbarrier() const {
    return opcode >= Opcode::AsyncStore && opcode <= Opcode::BulkReduceToBlock;
  }
  /// The kind of group that it joins, closes or awaits, if it does.
  AsyncGroup async_group() const {
    return opcode >= Opcode::BulkStore && opcode <= Opcode::BulkWait ? AsyncGroup::BulkStores
           : opcode >= Opcode::WarpgroupMma && opcode <= Opcode::WarpgroupWait
               ? AsyncGroup::Products
               : AsyncGroup::Copies;
  }
  /// Of a warpgroup's product: A is one descriptor, or four registers.
  size_t sources_of_a() const { return sources[0].storage == Storage::DoubleWord ? 1 : 4; }
  bool is_video() const { return opcode >= Opcode::VAdd && opcode <= Opcode::VSet4; }

  /// Calls `visit` with the guard and each source that is a register.
  template <class Visit>
  void for_each_read(Visit visit) const {
    if (guard.is_register()) {
      visit(guard.index);
    }
    for (const Operand& source : sources) {
      if (source.is_register()) {
        visit(source.index);
      }
    }
  }
};

}  // namespace warpsim::isa
