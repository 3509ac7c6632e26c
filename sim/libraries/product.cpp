#include "sim/libraries/product.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "sim/libraries/openblas.h"
#include "sim/libraries/refusal.h"
#include "sim/numeric/format.h"

namespace warpsim::libraries {
namespace {

constexpr int64_t kBitsPerByte = 8;

/// The type in which OpenBLAS adds up. Doubles hold any sum of bytes' products exactly.
Type sum_type_of(const Product& product) {
  if (is_complex(product.a.type) || product.a.type == Type::F64) {
    return product.a.type;
  }
  return product.compute == Compute::I32 ? Type::F64 : Type::F32;
}

bool narrows_factors(const Product& product) {
  return product.compute >= Compute::F32ByHalves && real_of(product.a.type) == Type::F32;
}

/// As the tensor cores take a float.
double narrowed(double value) {
  return numeric::value_of<numeric::kTf32>(
      numeric::encode<numeric::kTf32>(value, numeric::Rounding::Nearest));
}

/// A matrix in memory of its own, without gaps.
class Matrix {
 public:
  Matrix(Type type, int64_t rows, int64_t columns)
      : bytes_(rows * columns * bytes_of(type)),
        view_{bytes_.data(), type, rows, columns, 1, std::max<int64_t>(rows, 1)} {}

  const View& view() const { return view_; }

 private:
  std::vector<std::byte> bytes_;
  View view_;
};

/// A factor as OpenBLAS takes it, converted only if it has to be.
class Factor {
 public:
  Factor(const Operand& operand, LibraryMemory& memory, int64_t member, Type type, bool narrows)
      : operation_("NTC"[static_cast<size_t>(operand.operation)]) {
    Operand stored = operand;
    stored.operation = Operation::None;
    const View from = stored.open(memory, Use::Read, member);
    const bool converts = narrows || from.type != type || from.column_step <= 0;
    copy_ = Matrix(type, converts ? from.rows : 0, converts ? from.columns : 0);
    copy_.view().for_each([&](int64_t row, int64_t column) {
      const Value value = from.at(row, column);
      copy_.view().set(row, column,
                       narrows ? Value(narrowed(value.real()), narrowed(value.imag())) : value);
    });
    view_ = converts ? copy_.view() : from;
    pitch_ = blas_integer(view_.column_step);
  }

  const char* operation() const { return &operation_; }
  const std::byte* elements() const { return view_.base; }
  const int32_t* pitch() const { return &pitch_; }

  /// Of the factor after its operation.
  Value at(int64_t row, int64_t column) const {
    return operation_ == 'N' ? view_.at(row, column) : view_.at(column, row);
  }

 private:
  char operation_;
  Matrix copy_{Type::F32, 0, 0};
  View view_;
  int32_t pitch_ = 0;
};

int64_t depth_of(const Product& product) {
  return product.a.operation == Operation::None ? product.a.columns : product.a.rows;
}

/// GELU is x times this, in its approximation by tanh.
struct Gate {
  double value;
  double slope;
};

Gate gate_at(double x) {
  constexpr double kCubic = 0.044715;
  const double scale = std::sqrt(2 / std::numbers::pi);
  const double tanh = std::tanh(scale * (x + kCubic * x * x * x));
  return {(1 + tanh) / 2, (1 - tanh * tanh) / 2 * scale * (1 + 3 * kCubic * x * x)};
}

/// The epilogue of one member of a batch.
class Finish {
 public:
  Finish(const Epilogue& epilogue, LibraryMemory& memory, int64_t member) : epilogue_(epilogue) {
    if (has(Epilogue::kBias)) {
      bias_ = epilogue.bias.open(memory, Use::Read, member);
    } else if (has(Epilogue::kAnyBias)) {
      bias_ = epilogue.bias.open(memory, Use::Write, member);
      sums_.resize(bias_.columns);
    }
    if (has(Epilogue::kAuxiliary)) {
      const bool reads = has(Epilogue::kReluGradient | Epilogue::kGeluGradient);
      auxiliary_ = epilogue.auxiliary.open(memory, reads ? Use::Read : Use::Write, member);
    }
  }

  void add_factors(const Factor& a, const Factor& b, int64_t depth) {
    if (has(Epilogue::kSumsOfA | Epilogue::kSumsOfB)) {
      for (int64_t index = 0; index < bias_.columns; ++index) {
        for (int64_t step = 0; step < depth; ++step) {
          sums_[index] += (has(Epilogue::kSumsOfA) ? a.at(index, step) : b.at(step, index)).real();
        }
      }
    }
  }

  double apply(int64_t row, int64_t column, double value) {
    value += has(Epilogue::kBias) ? bias_[row].real() : 0;
    if (has(Epilogue::kRelu)) {
      if (has(Epilogue::kAuxiliary)) {
        std::byte& bits = bits_at(row, column);
        bits = value >= 0 ? bits | bit_of(row) : bits & ~bit_of(row);
      }
      value = std::max(value, 0.0);
    } else if (has(Epilogue::kGelu)) {
      if (has(Epilogue::kAuxiliary)) {
        auxiliary_.set(row, column, value);
      }
      value *= gate_at(value).value;
    } else if (has(Epilogue::kReluGradient)) {
      value = (bits_at(row, column) & bit_of(row)) != std::byte{} ? value : 0;
    } else if (has(Epilogue::kGeluGradient)) {
      const double input = auxiliary_.at(row, column).real();
      const Gate gate = gate_at(input);
      value *= gate.value + input * gate.slope;
    }
    if (has(Epilogue::kBiasGradient)) {
      sums_[row] += value;
    }
    return value;
  }

  void write_sums() const {
    for (size_t index = 0; index < sums_.size(); ++index) {
      bias_.set(static_cast<int64_t>(index), sums_[index]);
    }
  }

 private:
  bool has(uint32_t any) const { return epilogue_.has(any); }
  static std::byte bit_of(int64_t row) { return std::byte{1} << (row % kBitsPerByte); }
  std::byte& bits_at(int64_t row, int64_t column) const {
    return *auxiliary_.element(row / kBitsPerByte, column);
  }

  const Epilogue& epilogue_;
  View bias_;
  View auxiliary_;
  std::vector<double> sums_;
};

void multiply(const Product& product, const BlasRoutine& gemm, LibraryMemory& memory,
              int64_t member) {
  const Value alpha = product.alpha.read(memory);
  const Value beta = product.beta.read(memory);
  const View d = product.d.open(memory, Use::Write, member);
  // With a factor of 0, an operand is not looked at, and may hold NaNs or be null.
  const View c = beta != 0.0 ? product.c.open(memory, Use::Read, member) : View{};
  const Type type = sum_type_of(product);
  const Matrix sums(type, d.rows, d.columns);
  Finish finish(product.epilogue, memory, member);
  const bool sums_factors = product.epilogue.has(Epilogue::kSumsOfA | Epilogue::kSumsOfB);
  if ((alpha != 0.0 || sums_factors) && depth_of(product) > 0) {
    const Factor a(product.a, memory, member, type, narrows_factors(product));
    const Factor b(product.b, memory, member, type, narrows_factors(product));
    const int32_t m = blas_integer(d.rows);
    const int32_t n = blas_integer(d.columns);
    const int32_t k = blas_integer(depth_of(product));
    const Matrix zero_and_one(type, 1, 2);
    zero_and_one.view().set(1, 1.0);
    gemm({a.operation(), b.operation(), &m, &n, &k, zero_and_one.view().element(0, 1), a.elements(),
          a.pitch(), b.elements(), b.pitch(), zero_and_one.view().base, sums.view().base, &m});
    finish.add_factors(a, b, k);
  }
  d.for_each([&](int64_t row, int64_t column) {
    if (product.part == (row < column ? Part::Lower : Part::Upper) && row != column) {
      return;
    }
    const Value old = beta != 0.0 ? multiply_add(beta, c.at(row, column)) : Value{};
    const Value value = multiply_add(alpha, sums.view().at(row, column), old);
    if (product.epilogue.steps != 0) {
      d.set(row, column, finish.apply(row, column, value.real()));
    } else {
      d.set(row, column, product.is_hermitian && row == column ? value.real() : value);
    }
  });
  finish.write_sums();
}

device::Pipe pipe_of(const Product& product) {
  if (narrows_factors(product)) {
    return device::Pipe::TensorTf32;
  }
  switch (product.a.type) {
    case Type::F16:
    case Type::BF16:
      return device::Pipe::TensorHalf;
    case Type::I8:
      return device::Pipe::TensorByte;
    default:
      return pipe_of(product.a.type);
  }
}

}  // namespace

Compute compute_numbered(int64_t number) {
  constexpr int64_t kEmulatedF32 = 78;
  constexpr int64_t kEmulatedF64 = 79;
  for (const Compute plain : {Compute::F16, Compute::F32, Compute::F64, Compute::I32}) {
    if (number == static_cast<int64_t>(plain) || number == static_cast<int64_t>(plain) + 1) {
      return plain;
    }
  }
  for (const Compute fast : {Compute::F32ByHalves, Compute::F32ByBfloat16, Compute::F32ByTf32}) {
    if (number == static_cast<int64_t>(fast)) {
      return fast;
    }
  }
  require(number == kEmulatedF32 || number == kEmulatedF64, Reason::NotSupported,
          "its compute type is no cublasComputeType_t");
  return number == kEmulatedF32 ? Compute::F32 : Compute::F64;
}

Type scale_type_of(Compute compute, Type result) {
  switch (compute) {
    case Compute::F16:
      return Type::F16;
    case Compute::I32:
      return Type::I32;
    case Compute::F64:
      return is_complex(result) ? Type::C64 : Type::F64;
    default:
      return is_complex(result) ? Type::C32 : Type::F32;
  }
}

void require_product_of(Compute compute, Type a, Type b, Type result) {
  const bool is_narrow = a == Type::F16 || a == Type::BF16;
  bool exists = false;
  switch (compute) {
    case Compute::F16:
      exists = a == Type::F16 && result == a;
      break;
    case Compute::I32:
      exists = a == Type::I8 && result == Type::I32;
      break;
    case Compute::F64:
      exists = real_of(a) == Type::F64 && result == a;
      break;
    default:
      exists = result == a ? is_narrow || real_of(a) == Type::F32
                           : result == Type::F32 && (is_narrow || a == Type::I8);
  }
  require(exists && a == b, Reason::NotSupported,
          "there is no product for this mix of data types and compute type");
}

LibraryCall call_of(std::string name, Product product) {
  for (const int64_t size :
       {product.d.rows, product.d.columns, depth_of(product), product.a.pitch, product.b.pitch}) {
    blas_integer(size);
  }
  const double flops_per_step = is_complex(product.a.type) ? 8 : 2;
  const double flops = flops_per_step * static_cast<double>(product.d.rows) *
                       static_cast<double>(product.d.columns) *
                       static_cast<double>(depth_of(product)) *
                       static_cast<double>(product.d.members);
  const device::Pipe pipe = pipe_of(product);
  const BlasRoutine gemm("gemm", sum_type_of(product));
  return {std::move(name), flops, pipe,
          [gemm, product = std::move(product)](LibraryMemory& memory) {
            for (int64_t member = 0; member < product.d.members; ++member) {
              multiply(product, gemm, memory, member);
            }
          }};
}

}  // namespace warpsim::libraries
