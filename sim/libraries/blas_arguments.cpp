#include "sim/libraries/blas_arguments.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "sim/libraries/refusal.h"

namespace warpsim::libraries {
namespace {

struct Bound {
  std::string_view name;
  int64_t most;
};

constexpr auto kBounds = std::to_array<Bound>({{"side", 1},
                                               {"uplo", 1},
                                               {"diag", 1},
                                               {"trans", 2},
                                               {"transa", 2},
                                               {"transb", 2},
                                               {"m", INT64_MAX},
                                               {"n", INT64_MAX},
                                               {"k", INT64_MAX},
                                               {"kl", INT64_MAX},
                                               {"ku", INT64_MAX},
                                               {"batchCount", INT64_MAX}});

}  // namespace

Arguments::Arguments(const Signature& signature, std::span<const int64_t> values, Modes modes)
    : signature_(signature), modes_(modes) {
  std::string_view rest = signature.parameters;
  for (const int64_t value : values) {
    const std::string_view word = rest.substr(0, rest.find(' '));
    const size_t colon = std::min(word.find(':'), word.size());
    arguments_.push_back({word.substr(0, colon), word.substr(colon), value});
    rest.remove_prefix(std::min(word.size() + 1, rest.size()));
  }
}

const Arguments::Argument* Arguments::find(std::string_view name) const {
  const auto found = std::ranges::find(arguments_, name, &Argument::name);
  return found == arguments_.end() ? nullptr : &*found;
}

int64_t Arguments::value_or(std::string_view name, int64_t otherwise) const {
  return has(name) ? (*this)[name] : otherwise;
}

Type Arguments::type_of(std::string_view operand) const {
  if (const Argument* const type = find(std::string(operand) + "type")) {
    return type_numbered(type->value);
  }
  const std::string_view mark = find(operand)->mark;
  if (mark == ":index") {
    return modes_.has_long_indices ? Type::I64 : Type::I32;
  }
  return mark == ":real" ? real_of(signature_.type) : signature_.type;
}

void Arguments::check_options_and_sizes() const {
  for (const Argument& argument : arguments_) {
    const auto* const bound = std::ranges::find(kBounds, argument.name, &Bound::name);
    if (bound != kBounds.end() && (argument.value < 0 || argument.value > bound->most)) {
      refuse(argument.name, bound->most == INT64_MAX ? "at least 0" : "one of its enumerators");
    }
  }
}

void Arguments::refuse(std::string_view name, const std::string& expected) const {
  const Argument* const illegal = find(name);
  // Only the routines with a compute type count the parameters that BLAS lacks.
  const auto before = std::count_if(arguments_.data(), illegal, [&](const Argument& one) {
    return has("computetype") || !(one.name.ends_with("type") || one.name.starts_with("stride"));
  });
  throw Refusal{Reason::InvalidValue,
                fmt::format("{} is {}, but has to be {}", name, illegal->value, expected),
                static_cast<int>(before) + 1};
}

Operand Arguments::operand(std::string_view name) const {
  const Argument& argument = *find(name);
  return {.name = argument.name,
          .type = type_of(name),
          .address = static_cast<uint64_t>(argument.value),
          .members = members(),
          .stride = value_or("stride" + std::string(name), 0),
          .has_pointers = argument.mark == ":array"};
}

Operand Arguments::matrix(std::string_view name, int64_t rows, int64_t columns,
                          Operation operation) const {
  Operand matrix = operand(name);
  matrix.operation = operation;
  matrix.rows = operation == Operation::None ? rows : columns;
  matrix.columns = operation == Operation::None ? columns : rows;
  const std::string pitch = fmt::format("ld{:c}", std::tolower(name.front()));
  const int64_t least = std::max<int64_t>(matrix.rows, 1);
  // A packed matrix has none.
  matrix.pitch = value_or(pitch, least);
  if (matrix.pitch < least) {
    refuse(pitch, fmt::format("at least {}", least));
  }
  return matrix;
}

Operand Arguments::vector(std::string_view name, int64_t count) const {
  Operand vector = operand(name);
  vector.columns = std::max<int64_t>(count, 0);
  vector.pitch = (*this)["inc" + std::string(name)];
  return vector;
}

Operand Arguments::strided_vector(std::string_view name, int64_t count) const {
  Operand strided = vector(name, count);
  if (strided.pitch == 0) {
    refuse("inc" + std::string(name), "other than 0");
  }
  return strided;
}

Operand Arguments::result(std::string_view name, int64_t count) const {
  const Argument& argument = *find(name);
  if (argument.value == 0) {
    throw Refusal{Reason::InvalidValue, fmt::format("{} is a null pointer", name)};
  }
  if (!modes_.scalars_on_device && modes_.is_device_memory(argument.value)) {
    throw Error(
        DiagnosticKind::HostAccess,
        fmt::format("{} takes {} from the host, but it points to device memory. With a GPU, the "
                    "program crashes here.",
                    signature().name, name),
        "Pass the address of a variable of the host's, or first call "
        "cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE).");
  }
  return {.name = argument.name,
          .type = type_of(name),
          .address = static_cast<uint64_t>(argument.value),
          .columns = count,
          .on_host = !modes_.scalars_on_device};
}

Operand Arguments::scalar(std::string_view name, Type type, int64_t count) const {
  Operand scalar = result(name, count);
  scalar.type = type;
  if (scalar.on_host) {
    scalar.keep();
  }
  return scalar;
}

}  // namespace warpsim::libraries
