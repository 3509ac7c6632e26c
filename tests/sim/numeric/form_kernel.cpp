#include "tests/sim/numeric/form_kernel.h"

#include <fmt/format.h>

#include "tests/sim/numeric/samples.h"

namespace warpsim::numeric::test {
namespace {

using isa::Opcode;
using isa::Type;

/// Each operand has a register of every width: %w32_0 to %w32_3 are sources, and the rest results.
constexpr size_t kFirstResult = 4;

std::string register_of(Type type, size_t number) {
  const unsigned width = isa::bits_of(type);
  return fmt::format("%w{}_{}", width == 8 ? 16 : width, number);
}

std::string atomic_statement(const Form& form) {
  const Type type = form.results[0];
  const bool shared = form.has("shared");
  return fmt::format(
      "st.volatile.{0}.b{1} [{2}], {3}; {4} {5}, [{2}], {6}{7}; ld.volatile.{0}.b{1} {5}, [{2}];\n",
      shared ? "shared" : "global", isa::bits_of(type), shared ? "%cell" : "%out",
      register_of(type, 0), form.spelling, register_of(type, kFirstResult), register_of(type, 1),
      form.has("cas") ? ", " + register_of(type, 2) : "");
}

bool has_carry(const Form& form) {
  return form.opcode >= Opcode::AddCarry && form.opcode <= Opcode::MadHiCarry;
}

}  // namespace

std::string kernel_head(const std::string& name) {
  std::string text =
      fmt::format(R"(.visible .entry {}(.param .u64 sources, .param .u64 results) {{
.reg .pred %w1_<6>; .reg .b16 %w16_<6>; .reg .b32 %w32_<6>; .reg .b64 %w64_<6>;
.reg .b32 %thread, %n, %cell; .reg .b64 %in, %out; .shared .b64 cells[{}];
mov.u32 %thread, %tid.x; mov.u32 %n, %ctaid.x; mad.lo.u32 %n, %n, {}, %thread;
mov.u32 %cell, cells; mad.lo.u32 %cell, %thread, 8, %cell;
ld.param.u64 %in, [sources]; mad.wide.u32 %in, %n, {}, %in;
ld.param.u64 %out, [results]; mad.wide.u32 %out, %n, {}, %out;
)",
                  name, kBlockSize, kBlockSize, sizeof(LaneSources), sizeof(LaneResults));
  // Each width has its own load: ptxas 13.0 miscompiles a shared f16x2 atomic whose operand was cut
  // from a 64-bit register.
  for (size_t k = 0; k < kFirstResult; ++k) {
    text += fmt::format(
        "ld.global.b64 %w64_{0}, [%in+{1}]; ld.global.b32 %w32_{0}, [%in+{1}]; "
        "ld.global.b16 %w16_{0}, [%in+{1}]; setp.ne.u32 %w1_{0}, %w32_{0}, 0;\n",
        k, 8 * k);
  }
  return text;
}

std::string statement_of(const Form& form) {
  if (form.opcode == Opcode::Atomic) {
    return atomic_statement(form);
  }
  std::string before;
  std::string after;
  std::string operands = register_of(form.results[0], kFirstResult);
  if (form.results.size() == 2 && has_carry(form)) {
    after = "addc.u32 %n, 0, 0; setp.ne.u32 %w1_5, %n, 0;";
  } else if (form.results.size() == 2) {
    operands += "|%w1_5";
  }
  for (size_t k = 0; k < form.sources.size(); ++k) {
    if (form.sources[k] == Type::Pred && has_carry(form)) {
      before = fmt::format("add.cc.u32 %n, %w32_{}, -1;", k);
    } else if (form.opcode == Opcode::Lop3 && k == 3) {
      operands += fmt::format(", {}", kTruthTable);
    } else {
      operands += fmt::format(", {}", register_of(form.sources[k], k));
    }
  }
  return fmt::format("{} {} {}; {}\n", before, form.spelling, operands, after);
}

std::string kernel_tail(const Form& form) {
  std::string text;
  for (size_t k = 0; k < form.results.size(); ++k) {
    const Type type = form.results[k];
    const std::string result = register_of(type, kFirstResult + k);
    if (type == Type::Pred) {
      text += fmt::format("selp.b32 %n, 1, 0, {}; st.global.b32 [%out+{}], %n;\n", result, 8 * k);
    } else {
      text += fmt::format("st.global.b{} [%out+{}], {};\n", isa::bits_of(type), 8 * k, result);
    }
  }
  return text + "}\n";
}

}  // namespace warpsim::numeric::test
