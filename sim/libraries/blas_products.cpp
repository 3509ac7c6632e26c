// cuBLAS's general products, and its two element-wise routines on matrices.
#include <utility>

#include "sim/libraries/blas.h"
#include "sim/libraries/product.h"
#include "sim/libraries/refusal.h"

namespace warpsim::libraries {
namespace {

constexpr int64_t kPedanticF32 = static_cast<int64_t>(Compute::F32) + 1;

Compute own_compute_of(const Arguments& arguments) {
  const Type type = real_of(arguments.signature().type);
  return type == Type::F16 ? Compute::F16 : type == Type::F64 ? Compute::F64 : Compute::F32;
}

Compute compute_of(const Arguments& arguments) {
  const int64_t number =
      arguments.value_or("computetype", static_cast<int64_t>(own_compute_of(arguments)));
  const Compute compute = compute_numbered(number);
  return compute == Compute::F32 && number != kPedanticF32 && arguments.modes().allows_tf32
             ? Compute::F32ByTf32
             : compute;
}

/// It adds the scalars, and makes C the result.
Planned planned(const Arguments& arguments, Product product) {
  if (arguments.members() == 0) {
    return {};
  }
  require_product_of(product.compute, product.a.type, product.b.type, product.c.type);
  const Type scale = scale_type_of(product.compute, product.c.type);
  product.alpha = arguments.scalar("alpha", scale);
  product.beta = arguments.scalar("beta", product.is_hermitian ? real_of(scale) : scale);
  product.d = product.c;
  return {call_of(std::string(arguments.signature().name), std::move(product))};
}

template <class Run>
Planned element_wise(const Arguments& arguments, const Operand& c, double steps, Run run) {
  const double flops = (is_complex(c.type) ? 8 : 2) * steps * static_cast<double>(c.rows) *
                       static_cast<double>(c.columns);
  return {{std::string(arguments.signature().name), flops, pipe_of(c.type), std::move(run)}};
}

}  // namespace

Planned multiply_matrices(const Arguments& arguments) {
  arguments.check_options_and_sizes();
  const int64_t m = arguments["m"];
  const int64_t n = arguments["n"];
  const int64_t k = arguments["k"];
  Product product{.a = arguments.matrix("A", m, k, arguments.operation("transa")),
                  .b = arguments.matrix("B", k, n, arguments.operation("transb")),
                  .c = arguments.matrix("C", m, n),
                  .compute = compute_of(arguments)};
  return m == 0 || n == 0 ? Planned{} : planned(arguments, std::move(product));
}

Planned multiply_vector(const Arguments& arguments) {
  if (arguments["m"] <= 0 || arguments["n"] <= 0) {
    return {};
  }
  arguments.check_options_and_sizes();
  const Operation operation = arguments.operation("trans");
  const int64_t rows = arguments[operation == Operation::None ? "m" : "n"];
  const int64_t columns = arguments[operation == Operation::None ? "n" : "m"];
  Product product{.a = arguments.matrix("A", rows, columns, operation),
                  .b = arguments.vector("x", columns),
                  .c = arguments.vector("y", rows),
                  .compute = own_compute_of(arguments)};
  product.b.operation = product.c.operation = Operation::Transpose;
  return planned(arguments, std::move(product));
}

Planned multiply_into_triangle(const Arguments& arguments) {
  arguments.check_options_and_sizes();
  const int64_t n = arguments["n"];
  const int64_t k = arguments["k"];
  const bool is_hermitian = arguments.signature().stem == "herkx";
  const Operation transposed = is_hermitian ? Operation::Adjoint : Operation::Transpose;
  const bool is_plain = arguments.operation("trans") == Operation::None;
  Product product{.a = arguments.matrix("A", n, k, is_plain ? Operation::None : transposed),
                  .b = arguments.matrix("B", k, n, is_plain ? transposed : Operation::None),
                  .c = arguments.matrix("C", n, n),
                  .compute = own_compute_of(arguments),
                  .part = static_cast<Part>(arguments["uplo"]),
                  .is_hermitian = is_hermitian};
  return n == 0 ? Planned{} : planned(arguments, std::move(product));
}

Planned add_matrices(const Arguments& arguments) {
  arguments.check_options_and_sizes();
  const int64_t m = arguments["m"];
  const int64_t n = arguments["n"];
  const Operand a = arguments.matrix("A", m, n, arguments.operation("transa"));
  const Operand b = arguments.matrix("B", m, n, arguments.operation("transb"));
  const Operand c = arguments.matrix("C", m, n);
  if (m == 0 || n == 0) {
    return {};
  }
  for (const Operand& term : {a, b}) {
    require(
        term.address != c.address || (term.pitch == c.pitch && term.operation == Operation::None),
        Reason::InvalidValue,
        "a matrix that is also C has to be laid out as C, and not transposed");
  }
  const Operand alpha = arguments.scalar("alpha");
  const Operand beta = arguments.scalar("beta");
  return element_wise(arguments, c, 1.5, [=](LibraryMemory& memory) {
    const Value of_a = alpha.read(memory);
    const Value of_b = beta.read(memory);
    // With a factor of 0, a matrix is not looked at.
    const View as = of_a != 0.0 ? a.open(memory, Use::Read) : View{};
    const View bs = of_b != 0.0 ? b.open(memory, Use::Read) : View{};
    const View cs = c.open(memory, Use::Write);
    cs.for_each([&](int64_t row, int64_t column) {
      const Value first = of_a != 0.0 ? multiply_add(of_a, as.at(row, column)) : Value{};
      cs.set(row, column, of_b != 0.0 ? multiply_add(of_b, bs.at(row, column), first) : first);
    });
  });
}

Planned multiply_by_diagonal(const Arguments& arguments) {
  arguments.check_options_and_sizes();
  const int64_t m = arguments["m"];
  const int64_t n = arguments["n"];
  const bool scales_rows = arguments["side"] == 0;
  const Operand a = arguments.matrix("A", m, n);
  const Operand x = arguments.vector("x", scales_rows ? m : n);
  const Operand c = arguments.matrix("C", m, n);
  if (m == 0 || n == 0) {
    return {};
  }
  return element_wise(arguments, c, 0.5, [=](LibraryMemory& memory) {
    const View as = a.open(memory, Use::Read);
    const View xs = x.open(memory, Use::Read);
    const View cs = c.open(memory, Use::Write);
    cs.for_each([&](int64_t row, int64_t column) {
      cs.set(row, column, multiply_add(as.at(row, column), xs[scales_rows ? row : column], -0.0));
    });
  });
}

}  // namespace warpsim::libraries
