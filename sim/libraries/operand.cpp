#include "sim/libraries/operand.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <string>
#include <utility>

#include "sim/libraries/refusal.h"
#include "sim/numeric/format.h"

namespace warpsim::libraries {
namespace {

using numeric::kBfloat16;
using numeric::kHalf;

template <class T>
T get(const std::byte* element) {
  T value;
  std::memcpy(&value, element, sizeof value);
  return value;
}

template <class T>
void put(std::byte* element, T value) {
  std::memcpy(element, &value, sizeof value);
}

template <numeric::Format F>
void put_rounded(std::byte* element, double value) {
  put(element, static_cast<uint16_t>(numeric::encode<F>(value, numeric::Rounding::Nearest)));
}

/// As far as an int64_t goes.
uint64_t saturating_product(int64_t count, int64_t bytes) {
  int64_t product = 0;
  return __builtin_mul_overflow(count, bytes, &product) ? INT64_MAX : product;
}

}  // namespace

Type type_numbered(int64_t number) {
  for (const Type type : {Type::F32, Type::F64, Type::F16, Type::I8, Type::C32, Type::C64, Type::U8,
                          Type::I32, Type::U32, Type::BF16, Type::I64}) {
    if (number == static_cast<int64_t>(type)) {
      return type;
    }
  }
  refuse_unsupported("cudaDataType " + std::to_string(number) + " in a library call");
}

int64_t bytes_of(Type type) {
  // clang-format off
  switch (type) {
    case Type::I8:  case Type::U8:                  return 1;
    case Type::F16: case Type::BF16:                return 2;
    case Type::F32: case Type::I32: case Type::U32: return 4;
    case Type::F64: case Type::C32: case Type::I64: return 8;
    case Type::C64:                                 break;
  }
  // clang-format on
  return sizeof(Value);
}

Type real_of(Type type) {
  return type == Type::C32 ? Type::F32 : type == Type::C64 ? Type::F64 : type;
}

device::Pipe pipe_of(Type type) {
  return real_of(type) == Type::F64 ? device::Pipe::Fp64 : device::Pipe::Fp32;
}

Value load(Type type, const std::byte* element) {
  // clang-format off
  switch (type) {
    case Type::F32:  return get<float>(element);
    case Type::F64:  return get<double>(element);
    case Type::F16:  return numeric::value_of<kHalf>(get<uint16_t>(element));
    case Type::BF16: return numeric::value_of<kBfloat16>(get<uint16_t>(element));
    case Type::I8:   return get<int8_t>(element);
    case Type::U8:   return get<uint8_t>(element);
    case Type::I32:  return get<int32_t>(element);
    case Type::U32:  return get<uint32_t>(element);
    case Type::I64:  return static_cast<double>(get<int64_t>(element));
    case Type::C32:  return get<std::complex<float>>(element);
    case Type::C64:  break;
  }
  // clang-format on
  return get<Value>(element);
}

void store(Type type, std::byte* element, Value value) {
  const double real = value.real();
  // clang-format off
  switch (type) {
    case Type::F32:  return put(element, static_cast<float>(real));
    case Type::F64:  return put(element, real);
    case Type::F16:  return put_rounded<kHalf>(element, real);
    case Type::BF16: return put_rounded<kBfloat16>(element, real);
    case Type::I8:   return put(element, static_cast<int8_t>(
                         std::clamp<long long>(std::llrint(real), INT8_MIN, INT8_MAX)));
    case Type::U8:   return put(element, static_cast<uint8_t>(std::llrint(real)));
    case Type::I32:
    case Type::U32:  return put(element, static_cast<uint32_t>(std::llrint(real)));
    case Type::I64:  return put(element, static_cast<int64_t>(std::llrint(real)));
    case Type::C32:  return put(element, std::complex<float>(value));
    case Type::C64:  return put(element, value);
  }
  // clang-format on
}

Value multiply_add(Value a, Value b, Value c) {
  if (a.imag() == 0 && b.imag() == 0) {
    return {std::fma(a.real(), b.real(), c.real()), c.imag()};
  }
  return {a.real() * b.real() - a.imag() * b.imag() + c.real(),
          a.real() * b.imag() + a.imag() * b.real() + c.imag()};
}

void Operand::keep() {
  const auto* const first = reinterpret_cast<const std::byte*>(address);
  kept = std::make_shared<std::vector<std::byte>>(first, first + columns * bytes_of(type));
  address = reinterpret_cast<uint64_t>(kept->data());
}

Operand Operand::zeros() const {
  Operand own{name, type, 0, rows, columns, pitch, operation};
  own.on_host = true;
  own.kept =
      std::make_shared<std::vector<std::byte>>((columns * std::abs(pitch) + rows) * bytes_of(type));
  own.address = reinterpret_cast<uint64_t>(own.kept->data());
  return own;
}

View Operand::open(LibraryMemory& memory, Use use, int64_t member) const {
  const int64_t bytes = bytes_of(type);
  device::LibraryRange range{.name = name,
                             .use = use,
                             .address = address + saturating_product(member, stride * bytes),
                             .row_bytes = saturating_product(rows, bytes),
                             .rows = static_cast<uint64_t>(columns),
                             .pitch = saturating_product(std::abs(pitch), bytes)};
  if (has_pointers) {
    const std::byte* const pointers =
        memory.access({name, member == 0 ? Use::Read : Use::Span, address,
                       saturating_product(members, sizeof(uint64_t))});
    range.address = get<uint64_t>(pointers + member * sizeof(uint64_t));
  } else if (member == 0 && members > 1 && stride > 0 && rows > 0 && columns > 0) {
    memory.access({name, Use::Span, address, (range.rows - 1) * range.pitch + range.row_bytes,
                   static_cast<uint64_t>(members), saturating_product(stride, bytes)});
  }
  View view{.base = on_host ? reinterpret_cast<std::byte*>(address) : memory.access(range),
            .type = type,
            .rows = rows,
            .columns = columns,
            .column_step = pitch,
            .first = pitch < 0 ? (1 - columns) * pitch : 0,
            .conjugates = operation == Operation::Adjoint};
  if (operation != Operation::None) {
    std::swap(view.rows, view.columns);
    std::swap(view.row_step, view.column_step);
  }
  return view;
}

}  // namespace warpsim::libraries
