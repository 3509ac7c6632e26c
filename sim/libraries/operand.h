// The matrices, vectors and scalars of a library call: where they lie, and their elements.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "sim/device/library_call.h"

namespace warpsim::libraries {

using device::LibraryCall;
using device::LibraryMemory;
using device::Use;

/// Numbered as cudaDataType is.
enum class Type : uint8_t {
  F32 = 0,
  F64 = 1,
  F16 = 2,
  I8 = 3,
  C32 = 4,
  C64 = 5,
  U8 = 8,
  I32 = 10,
  U32 = 12,
  BF16 = 14,
  I64 = 24,
};

/// Refuses a cudaDataType that is none of those.
Type type_numbered(int64_t number);
int64_t bytes_of(Type type);
inline bool is_complex(Type type) { return type == Type::C32 || type == Type::C64; }
Type real_of(Type type);
device::Pipe pipe_of(Type type);

/// It holds every element exactly, but for the largest of I64.
using Value = std::complex<double>;

Value load(Type type, const std::byte* element);
/// Rounds to the nearest. A real type drops the imaginary part.
void store(Type type, std::byte* element, Value value);
/// a * b + c, where a real infinity leaves the imaginary part 0.
Value multiply_add(Value a, Value b, Value c = {});

/// An operand while its call runs.
struct View {
  /// The lowest address.
  std::byte* base = nullptr;
  Type type = Type::F32;
  int64_t rows = 0;
  int64_t columns = 0;
  /// In elements.
  int64_t row_step = 1;
  int64_t column_step = 0;
  int64_t first = 0;
  bool conjugates = false;

  std::byte* element(int64_t row, int64_t column) const {
    return base + (first + row * row_step + column * column_step) * bytes_of(type);
  }
  Value at(int64_t row, int64_t column) const {
    const Value value = load(type, element(row, column));
    return conjugates ? std::conj(value) : value;
  }
  void set(int64_t row, int64_t column, Value value) const {
    store(type, element(row, column), value);
  }
  /// A vector is one row.
  Value operator[](int64_t index) const { return at(0, index); }
  void set(int64_t index, Value value) const { set(0, index, value); }

  /// Calls `visit(row, column)`, column by column.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (int64_t column = 0; column < columns; ++column) {
      for (int64_t row = 0; row < rows; ++row) {
        visit(row, column);
      }
    }
  }
};

/// Numbered as cublasOperation_t is.
enum class Operation : uint8_t { None, Transpose, Adjoint };

/// Columns of `rows` adjacent elements, each `pitch` elements after the last. A vector is one row,
/// and with a negative pitch it starts at its highest address.
struct Operand {
  std::string_view name;
  Type type = Type::F32;
  uint64_t address = 0;
  int64_t rows = 1;
  int64_t columns = 1;
  int64_t pitch = 1;
  /// What its view makes of it.
  Operation operation = Operation::None;
  /// A batch's members lie `stride` elements apart, or else `address` has a pointer to each.
  int64_t members = 1;
  int64_t stride = 0;
  bool has_pointers = false;
  /// It lies in the program's own memory, or in `kept`.
  bool on_host = false;
  std::shared_ptr<std::vector<std::byte>> kept;

  /// Takes the values of one on the host now, so that the program may change them.
  void keep();
  /// One of the same shape on the host, for every member of a batch.
  Operand zeros() const;
  View open(LibraryMemory& memory, Use use, int64_t member = 0) const;
  Value read(LibraryMemory& memory) const { return open(memory, Use::Read)[0]; }
};

}  // namespace warpsim::libraries
