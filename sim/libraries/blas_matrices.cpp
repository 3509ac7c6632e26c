// The routines that OpenBLAS has under the same name, with the same parameters in the same order.
// What is left to say of each is the shape of its operands.
#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "sim/libraries/blas.h"
#include "sim/libraries/openblas.h"

namespace warpsim::libraries {
namespace {

constexpr int64_t kLeft = 0;
/// The flag and the four elements of a modified rotation.
constexpr int64_t kRotationNumbers = 5;

/// An argument for OpenBLAS: an operand, the letter of an option, or a number.
struct Passed {
  std::optional<Operand> operand;
  Use use = Use::Read;
  char letter = 0;
  int32_t number = 0;
};

class Forwarding {
 public:
  explicit Forwarding(const Arguments& arguments) : arguments_(arguments) {
    arguments.check_options_and_sizes();
  }

  void add(Use use, Operand operand) { operands_.push_back({std::move(operand), use}); }
  /// For a routine that BLAS has only in place: `from` is copied to `to` first, which stands for
  /// it.
  void copy_first(Operand from) { source_ = std::move(from); }
  void spell_operations(std::string_view letters) { operations_ = letters; }

  /// `steps` are the multiply-adds of one member of the batch.
  Planned plan(double steps) {
    const bool is_empty = std::ranges::any_of(operands_, [](const Passed& one) {
      return one.use != Use::Read && one.operand->rows * one.operand->columns == 0;
    });
    if (is_empty || arguments_.members() == 0) {
      return {};
    }
    const Signature& signature = arguments_.signature();
    const int64_t members = arguments_.members();
    const auto compute = [routine = BlasRoutine(signature.stem, signature.type), all = passed(),
                          source = source_, members](LibraryMemory& memory) {
      for (int64_t member = 0; member < members; ++member) {
        std::vector<Passed> own = all;
        std::optional<Operand> own_source = source;
        spare_factors(own, own_source, memory);
        routine(addresses_of(own, own_source, memory, member));
      }
    };
    const double flops =
        (is_complex(signature.type) ? 8 : 2) * steps * static_cast<double>(members);
    return {{std::string(signature.name), flops, pipe_of(signature.type), compute},
            std::ranges::any_of(operands_, [](const Passed& one) {
              return one.use != Use::Read && one.operand->on_host;
            })};
  }

 private:
  /// In the order of cuBLAS's enumerators. Empty for a parameter that is no option.
  std::string_view letters_of(std::string_view parameter) const {
    return parameter == "side"    ? "LR"
           : parameter == "uplo"  ? "LU"
           : parameter == "diag"  ? "NU"
           : parameter == "trans" ? operations_
                                  : "";
  }

  std::vector<Passed> passed() const {
    std::vector<Passed> all;
    for (const Arguments::Argument& argument : arguments_.all()) {
      const std::string_view name = argument.name;
      const auto operand = std::ranges::find_if(
          operands_, [&](const Passed& one) { return one.operand->name == name; });
      if (name == "batchCount" || (source_ && (name == "B" || name == "ldb"))) {
        continue;
      }
      if (operand != operands_.end()) {
        all.push_back(*operand);
      } else if (name == "alpha" || name == "beta") {
        all.push_back({arguments_.scalar(name)});
      } else if (!letters_of(name).empty()) {
        all.push_back({.letter = letters_of(name)[argument.value]});
      } else {
        all.push_back({.number = blas_integer(argument.value)});
      }
    }
    return all;
  }

  /// With an alpha of 0, the factors are not looked at, and may hold NaNs or be null.
  static void spare_factors(std::vector<Passed>& all, std::optional<Operand>& source,
                            LibraryMemory& memory) {
    if (std::ranges::none_of(all, [&](const Passed& one) {
          return one.operand && one.operand->name == "alpha" && one.operand->read(memory) == 0.0;
        })) {
      return;
    }
    for (Passed& one : all) {
      if (one.operand && one.use == Use::Read && one.operand->name != "beta") {
        one.operand = one.operand->zeros();
      }
    }
    if (source) {
      source = source->zeros();
    }
  }

  static BlasRoutine::Addresses addresses_of(const std::vector<Passed>& all,
                                             const std::optional<Operand>& source,
                                             LibraryMemory& memory, int64_t member) {
    BlasRoutine::Addresses addresses{};
    for (size_t index = 0; index < all.size(); ++index) {
      const Passed& one = all[index];
      if (!one.operand) {
        addresses.at(index) = one.letter != 0 ? static_cast<const void*>(&one.letter) : &one.number;
        continue;
      }
      const View view = one.operand->open(memory, one.use, member);
      addresses.at(index) = view.base;
      if (source && one.use == Use::Write) {
        const View from = source->open(memory, Use::Read, member);
        for (int64_t column = 0; column < view.columns; ++column) {
          std::memmove(view.element(0, column), from.element(0, column),
                       view.rows * bytes_of(view.type));
        }
      }
    }
    return addresses;
  }

  const Arguments& arguments_;
  std::vector<Passed> operands_;
  std::optional<Operand> source_;
  std::string_view operations_ = "NTC";
};

double elements_of(const Operand& operand) {
  return static_cast<double>(operand.rows) * static_cast<double>(operand.columns);
}

/// The matrix of `n` rows and columns, in whichever form the routine has it.
Operand square_matrix(const Arguments& arguments, int64_t n) {
  if (arguments.has("AP")) {
    return arguments.matrix("AP", n * (n + 1) / 2, 1);
  }
  return arguments.matrix("A", arguments.has("k") ? arguments["k"] + 1 : n, n);
}

}  // namespace

Planned make_rotation(const Arguments& arguments) {
  Forwarding forwarding(arguments);
  for (const Arguments::Argument& argument : arguments.all()) {
    const int64_t count = argument.name == "param" ? kRotationNumbers : 1;
    forwarding.add(argument.name == "y1" ? Use::Read : Use::Update,
                   arguments.result(argument.name, count));
  }
  return forwarding.plan(0);
}

Planned rotate_modified(const Arguments& arguments) {
  const int64_t n = arguments["n"];
  if (n <= 0) {
    return {};
  }
  Forwarding forwarding(arguments);
  forwarding.add(Use::Update, arguments.vector("x", n));
  forwarding.add(Use::Update, arguments.vector("y", n));
  forwarding.add(Use::Read, arguments.scalar("param", arguments.type_of("x"), kRotationNumbers));
  return forwarding.plan(3 * static_cast<double>(n));
}

Planned apply_banded(const Arguments& arguments) {
  Forwarding forwarding(arguments);
  const int64_t m = arguments["m"];
  const int64_t n = arguments["n"];
  const bool is_plain = arguments.operation("trans") == Operation::None;
  const Operand a = arguments.matrix("A", arguments["kl"] + arguments["ku"] + 1, n);
  forwarding.add(Use::Read, a);
  forwarding.add(Use::Read, arguments.strided_vector("x", is_plain ? n : m));
  forwarding.add(Use::Update, arguments.strided_vector("y", is_plain ? m : n));
  return m == 0 || n == 0 ? Planned{} : forwarding.plan(elements_of(a));
}

Planned apply_square(const Arguments& arguments) {
  Forwarding forwarding(arguments);
  const int64_t n = arguments["n"];
  const Operand a = square_matrix(arguments, n);
  forwarding.add(Use::Read, a);
  forwarding.add(arguments.has("y") ? Use::Read : Use::Update, arguments.strided_vector("x", n));
  if (arguments.has("y")) {
    forwarding.add(Use::Update, arguments.strided_vector("y", n));
  }
  return forwarding.plan(elements_of(a));
}

Planned update_by_vectors(const Arguments& arguments) {
  Forwarding forwarding(arguments);
  const int64_t n = arguments["n"];
  const int64_t m = arguments.value_or("m", n);
  forwarding.add(Use::Read, arguments.strided_vector("x", m));
  if (arguments.has("y")) {
    forwarding.add(Use::Read, arguments.strided_vector("y", n));
  }
  const Operand a = arguments.has("m") ? arguments.matrix("A", m, n) : square_matrix(arguments, n);
  forwarding.add(Use::Update, a);
  return forwarding.plan(elements_of(a));
}

Planned update_by_matrices(const Arguments& arguments) {
  Forwarding forwarding(arguments);
  const Operation operation = arguments.operation("trans");
  // Either transposition stands for the one that keeps the result symmetric, or Hermitian.
  forwarding.spell_operations(arguments.signature().stem.starts_with("her") ? "NCC" : "NTT");
  const int64_t n = arguments["n"];
  const Operand a = arguments.matrix("A", n, arguments["k"], operation);
  forwarding.add(Use::Read, a);
  if (arguments.has("B")) {
    forwarding.add(Use::Read, arguments.matrix("B", n, arguments["k"], operation));
  }
  forwarding.add(Use::Update, arguments.matrix("C", n, n));
  return forwarding.plan(elements_of(a) * static_cast<double>(n) / (arguments.has("B") ? 1 : 2));
}

Planned apply_from_side(const Arguments& arguments) {
  Forwarding forwarding(arguments);
  const int64_t m = arguments["m"];
  const int64_t n = arguments["n"];
  const int64_t order = arguments["side"] == kLeft ? m : n;
  forwarding.add(Use::Read, arguments.matrix("A", order, order));
  const Operand b = arguments.matrix("B", m, n);
  const bool is_triangular = arguments.has("diag");
  if (!arguments.has("C")) {
    forwarding.add(Use::Update, b);
  } else if (is_triangular) {
    forwarding.copy_first(b);
    forwarding.add(Use::Write, arguments.matrix("C", m, n));
  } else {
    forwarding.add(Use::Read, b);
    forwarding.add(Use::Update, arguments.matrix("C", m, n));
  }
  return forwarding.plan(elements_of(b) * static_cast<double>(order) / (is_triangular ? 2 : 1));
}

}  // namespace warpsim::libraries
