// The types that instructions compute in.
#pragma once

#include <cstdint>

namespace warpsim::isa {

// clang-format off
enum class Type : uint8_t {
  None, Pred,
  B8, B16, B32, B64,
  U8, U16, U32, U64,
  S8, S16, S32, S64,
  F16, BF16, TF32, F32, F64,
  U16x2, S16x2, F16x2, BF16x2, E4M3x2, E5M2x2,
  U2, S2, U4, S4, B1, E4M3, E5M2,  // Only as the fields of cvt.pack and of matrices.
};

constexpr unsigned bits_of(Type type) {
  using enum Type;
  switch (type) {
    case None: return 0;
    case Pred: case B1: return 1;
    case U2: case S2: return 2;
    case U4: case S4: return 4;
    case B8: case U8: case S8: case E4M3: case E5M2: return 8;
    case B16: case U16: case S16: case F16: case BF16: case E4M3x2: case E5M2x2: return 16;
    case B64: case U64: case S64: case F64: return 64;
    default: return 32;
  }
}
// clang-format on

constexpr unsigned bytes_of(Type type) { return bits_of(type) / 8; }
constexpr bool is_signed(Type type) {
  return (type >= Type::S8 && type <= Type::S64) || type == Type::S2 || type == Type::S4;
}
/// One whole number or bit string; the packed pairs are not.
constexpr bool is_integer(Type type) { return type >= Type::B8 && type <= Type::S64; }
/// One floating-point number; the packed pairs are not.
constexpr bool is_float(Type type) { return type >= Type::F16 && type <= Type::F64; }

}  // namespace warpsim::isa
