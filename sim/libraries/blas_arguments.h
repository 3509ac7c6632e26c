// The arguments of a cuBLAS routine by their names, and the operands that they describe.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/libraries/operand.h"

namespace warpsim::libraries {

class Arguments;

struct Planned {
  /// Without `compute` there is nothing to do.
  LibraryCall call;
  /// It writes to the program's own memory, so the host waits for it.
  bool waits = false;
};

struct Signature {
  /// "cublasSgemm".
  std::string_view name;
  /// Of the elements, where no parameter tells.
  Type type;
  /// Without the letter of its type: "gemm".
  std::string_view stem;
  Planned (*plan)(const Arguments&);
  /// Those after the handle, as the manual calls them. A matrix A comes with `lda` and a vector x
  /// with `incx`, and either may have a `strideA` and an `Atype`. After a name, ":array" marks an
  /// array of pointers, ":real" a scalar that is never complex, and ":index" an integer.
  std::string_view parameters;
};

/// What a handle and the form of a call add to its arguments.
struct Modes {
  bool scalars_on_device = false;
  bool allows_tf32 = false;
  /// For the routines that end in _64.
  bool has_long_indices = false;
  bool (*is_device_memory)(uint64_t address) = nullptr;
};

class Arguments {
 public:
  Arguments(const Signature& signature, std::span<const int64_t> values, Modes modes);

  struct Argument {
    std::string_view name;
    std::string_view mark;
    int64_t value = 0;
  };

  const Signature& signature() const { return signature_; }
  const Modes& modes() const { return modes_; }
  const std::vector<Argument>& all() const { return arguments_; }

  bool has(std::string_view name) const { return find(name) != nullptr; }
  int64_t operator[](std::string_view name) const { return find(name)->value; }
  int64_t value_or(std::string_view name, int64_t otherwise) const;
  Operation operation(std::string_view name) const { return static_cast<Operation>((*this)[name]); }
  int64_t members() const { return value_or("batchCount", 1); }
  Type type_of(std::string_view operand) const;

  /// Refuses an enumerator that does not exist, and a negative size.
  void check_options_and_sizes() const;
  [[noreturn]] void refuse(std::string_view name, const std::string& expected) const;

  /// The shape is that after the operation. Refuses a leading dimension that is too short.
  Operand matrix(std::string_view name, int64_t rows, int64_t columns,
                 Operation operation = Operation::None) const;
  Operand vector(std::string_view name, int64_t count) const;
  /// The same, but refuses an increment of 0.
  Operand strided_vector(std::string_view name, int64_t count) const;
  /// These two lie where the pointer mode says. A scalar on the host is read now.
  Operand scalar(std::string_view name, Type type, int64_t count = 1) const;
  Operand result(std::string_view name, int64_t count = 1) const;
  Operand scalar(std::string_view name) const { return scalar(name, type_of(name)); }

 private:
  const Argument* find(std::string_view name) const;
  Operand operand(std::string_view name) const;

  const Signature& signature_;
  Modes modes_;
  std::vector<Argument> arguments_;
};

}  // namespace warpsim::libraries
