// Layout and register allocation, held against random control flow that is also run as written.
#include <array>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "tests/sim/lower/lowered.h"
#include "tests/support/catch.h"

namespace warpsim::lower {
namespace {

using isa::Opcode;

constexpr uint32_t kRegisters = 8;
constexpr size_t kSteps = 60;
constexpr uint32_t kMultiplier = 0x9E3779B1;
constexpr uint32_t kHalf = 0x80000000;

/// Tests register `a`, updates `to` from it (if the test holds, where guarded), stores `b`, and
/// goes on to one of two blocks. The number after the last block's means the end.
struct Step {
  uint32_t to, a, b;
  bool guarded;
  uint32_t if_true, if_false;
};

std::vector<Step> random_steps(std::mt19937& random) {
  std::vector<Step> steps(1 + random() % 14);
  const auto below = [&](size_t limit) { return static_cast<uint32_t>(random() % limit); };
  for (uint32_t i = 0; i < steps.size(); ++i) {
    const auto target = [&] { return below(2) == 0 ? i + 1 : below(steps.size() + 1); };
    steps[i] = {below(kRegisters), below(kRegisters), below(kRegisters),
                below(3) == 0,     target(),          target()};
  }
  return steps;
}

std::string text_of(const std::vector<Step>& steps) {
  using std::to_string;
  std::string text;
  for (uint32_t i = 0; i < steps.size(); ++i) {
    const Step& step = steps[i];
    text += "B" + to_string(i) + ": setp.lt.u32 %p0, %r" + to_string(step.a) + ", " +
            to_string(kHalf) + "; ";
    text += step.guarded ? "@%p0 " : "";
    text += "mad.lo.u32 %r" + to_string(step.to) + ", %r" + to_string(step.a) + ", " +
            to_string(kMultiplier) + ", " + to_string(i + 1) + "; st.u32 [g], %r" +
            to_string(step.b) + ";";
    text += step.if_true != step.if_false ? " @%p0 bra B" + to_string(step.if_true) + ";" : "";
    text += step.if_false != i + 1 ? " bra B" + to_string(step.if_false) + ";\n" : "\n";
  }
  return text + "B" + to_string(steps.size()) + ":";
}

std::vector<uint32_t> stores_of(const std::vector<Step>& steps) {
  std::array<uint32_t, kRegisters> registers{};
  std::vector<uint32_t> stores;
  for (uint32_t i = 0; i < steps.size() && stores.size() < kSteps;) {
    const Step& step = steps[i];
    const bool holds = registers[step.a] < kHalf;
    if (holds || !step.guarded) {
      registers[step.to] = registers[step.a] * kMultiplier + i + 1;
    }
    stores.push_back(registers[step.b]);
    i = holds ? step.if_true : step.if_false;
  }
  return stores;
}

/// Runs one lane. Reading a slot that was never written throws.
std::vector<uint32_t> stores_of(const isa::Program& program) {
  std::map<uint32_t, uint32_t> slots;
  const auto read = [&](const isa::Operand& operand) -> uint32_t {
    return operand.bank == isa::Bank::Constants ? constant(program, operand)
                                                : slots.at(operand.offset);
  };
  std::vector<uint32_t> stores;
  for (isa::Pc pc = 0; stores.size() < kSteps;) {
    const isa::Instruction& now = program.code.at(pc++);
    if (now.guard.present() && (read(now.guard) != 0) == now.guard.negated) {
      continue;
    }
    const auto source = [&](size_t i) { return read(now.sources.at(i)); };
    switch (now.opcode) {
      case Opcode::Mov:
        slots[now.results[0].offset] = source(0);
        break;
      case Opcode::Setp:
        slots[now.results[0].offset] = source(0) < source(1) ? 1 : 0;
        break;
      case Opcode::MadLo:
        slots[now.results[0].offset] = source(0) * source(1) + source(2);
        break;
      case Opcode::Store:
        stores.push_back(source(1));
        break;
      case Opcode::Branch:
        pc = now.target;
        break;
      default:
        return stores;
    }
  }
  return stores;
}

/// Each loop has one backward branch, and two loops are apart or one is inside the other.
bool loops_nest(const isa::Program& program) {
  std::vector<std::pair<isa::Pc, isa::Pc>> loops;
  for (isa::Pc pc = 0; pc < program.code.size(); ++pc) {
    const isa::Pc head = program.code[pc].target;
    if (program.code[pc].opcode != Opcode::Branch || head > pc) {
      continue;
    }
    for (const auto& [earlier_head, earlier_end] : loops) {
      if (head >= earlier_head && head <= earlier_end) {
        return false;
      }
    }
    loops.emplace_back(head, pc);
  }
  return true;
}

/// A sleep as its number, a branch as >target, and a synthetic one as ~target.
std::string outline(const std::string& body) {
  const isa::Program program = lowered("mov.pred %p0, 1;" + body);
  std::string text;
  for (const isa::Instruction& instruction : program.code) {
    if (instruction.opcode == Opcode::Sleep) {
      text += std::to_string(constant(program, instruction.sources[0])) + " ";
    } else if (instruction.opcode == Opcode::Branch) {
      text += instruction.guard.negated ? "!" : "";
      text += (instruction.synthetic ? "~" : ">") + std::to_string(instruction.target) + " ";
    }
  }
  return text;
}

TEST_CASE("Any control flow computes the same after layout and register allocation") {
  std::mt19937 random(2);
  for (int round = 0; round < 3000; ++round) {
    const std::vector<Step> steps = random_steps(random);
    const std::string text = text_of(steps);
    INFO(text);
    const isa::Program program = lowered(text);
    REQUIRE(stores_of(program) == stores_of(steps));
    REQUIRE(loops_nest(program));
  }
}

TEST_CASE("A side of a branch that was placed after the join moves before it") {
  CHECK(outline("@%p0 bra cold; nanosleep.u32 1; join: nanosleep.u32 3; ret; nanosleep.u32 9;"
                "cold: nanosleep.u32 2; bra join;") == ">4 1 ~6 2 >6 3 ");
}

TEST_CASE("A way out of a loop moves after the loop, by inverting the branch") {
  CHECK(outline("head: nanosleep.u32 1; @%p0 bra stay; nanosleep.u32 3; ret;"
                "stay: nanosleep.u32 2; bra head;") == "1 !>5 2 >1 3 ");
}

TEST_CASE("Lanes that continue a loop wait for the others at its end") {
  CHECK(outline("head: nanosleep.u32 1; @%p0 bra head; nanosleep.u32 2; @%p0 bra head;"
                "nanosleep.u32 3;") == "1 >5 2 !>6 ~1 3 ");
}

TEST_CASE("A long function with short-lived values needs few registers") {
  std::string text = "mov.u32 %r0, %ctaid.x;";
  for (int i = 1; i <= 20000; ++i) {
    const std::string n = std::to_string(i);
    text.append("add.s32 %r" + n + ", %r" + std::to_string(i - 1) + ", 1;");
    text.append("setp.eq.s32 %p0, %r" + n + ", 0; @%p0 bra B");
    text.append(n).append("; membar.gl; B").append(n).append(":\n");
  }
  CHECK(lowered(text).kernel().register_bytes ==
        isa::bytes_of(isa::Storage::Word) + isa::kRegisterAlignment);
}

}  // namespace
}  // namespace warpsim::lower
