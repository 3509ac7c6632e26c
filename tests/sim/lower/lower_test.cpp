#include <algorithm>
#include <random>
#include <vector>

#include "sim/lower/verify.h"
#include "tests/sim/lower/lowered.h"
#include "tests/support/catch.h"

namespace warpsim::lower {
namespace {

using isa::Opcode;
using isa::Space;
using isa::Type;

/// The instructions that stand for those of the PTX.
std::vector<isa::Instruction> counted(const isa::Program& program) {
  std::vector<isa::Instruction> code = program.code;
  std::erase_if(code, [](const isa::Instruction& instruction) { return instruction.synthetic; });
  return code;
}

isa::Instruction only(const std::string& text) { return counted(lowered(text)).at(0); }

TEST_CASE("The row with the most modifiers wins, in whatever order they come") {
  CHECK(only("mad.lo.s32 %r0, %r1, %r2, 1;").opcode == Opcode::MadLo);
  CHECK(only("mad.rn.f32 %r0, %r1, %r2, %r3;").opcode == Opcode::Fma);
  CHECK(only("shfl.down.b32.sync %r0|%p0, %r1, 1, 31, -1;").opcode == Opcode::ShuffleDown);
  CHECK(only("mov.b64 {%r0, _}, %d0;").opcode == Opcode::Unpack);
  CHECK(only("mov.b32 %r0, {%h0, %h1};").opcode == Opcode::Pack);
  CHECK(only("cvt.pack.sat.s16.s32 %r0, %r1, %r2;").opcode == Opcode::CvtPack);
  CHECK(only("membar.gl;").order == isa::Order::Sequential);
  CHECK(only("ret;").opcode == Opcode::Exit);

  const isa::Instruction load =
      only("ld.v2.u32.L2::cache_hint.acquire.shared::cta.cta {%r0, %r1}, [%r2+8], %d0;");
  CHECK(load.space == Space::Shared);
  CHECK(load.order == isa::Order::Acquire);
  CHECK(load.scope == isa::Scope::Block);
  CHECK(load.results.size() == 2);
  CHECK(load.sources.size() == 1);
  CHECK(load.displacement == 8);

  const isa::Instruction convert = only("cvt.rzi.s32.f64 %r0, %d0;");
  CHECK(convert.type == Type::S32);
  CHECK(convert.source_type == Type::F64);
  CHECK(convert.rounding == isa::Rounding::Zero);
  CHECK(convert.has(isa::Flag::ToInteger));
}

TEST_CASE("What is not built keeps its name and its guard") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"frobnicate.b32 %r0, [%d0, {%r1}];", "the instruction frobnicate.b32"},
      {"add.strange.s32 %r0, %r1, %r2;", "the instruction add.strange.s32"},
      {"popc.b16 %r0, %h0;", "the instruction popc.b16"},
      {"tcgen05.fence::before_thread_sync;", "the instruction tcgen05.fence::before_thread_sync"},
      {"st.const.u32 [%d0], %r0;", "the instruction st.const.u32"},
      {"add.rn.rz.f32 %r0, %r1, %r2;", "the instruction add.rn.rz.f32"},
      {"ld.global.shared.u32 %r0, [%d0];", "the instruction ld.global.shared.u32"},
      {"ld.release.gpu.u32 %r0, [%d0];", "the instruction ld.release.gpu.u32"},
      {"ld.L2::anything.u32 %r0, [%d0];", "the instruction ld.L2::anything.u32"},
      {"red.exch.b32 [%d0], 1;", "the instruction red.exch.b32"},
      {"atom.add.b128 %d0, [%d0], 1;", "the instruction atom.add.b128"},
      {"redux.sync.inc.u32 %r0, %r1, -1;", "the instruction redux.sync.inc.u32"},
      {"bar.gpu.sync 0;", "the instruction bar.gpu.sync"},
      {"mma.sync.m8n8k4.col.col.f64.f64.f64.f64 {%d0, %d1}, {%d2}, {%d3}, {%d0, %d1};",
       "the instruction mma.sync.m8n8k4.col.col.f64.f64.f64.f64"},
      {"mov.u32 %r0, %pm3;", "the special register %pm3"},
      {"add.u32 %r0, %r1.b0123, %r2;", "the selector .b0123"},
      {"ld.global.u32 %d0, [far];", "the variable far, which its own file does not define"},
  };
  for (const auto& [text, name] : cases) {
    INFO(text);
    const isa::Program program = lowered("@!%p0 " + text, ".extern .global .u32 far;");
    const isa::Instruction instruction = counted(program).at(0);
    REQUIRE(instruction.opcode == Opcode::Unsupported);
    CHECK(instruction.guard.negated);
    CHECK(program.unsupported.at(instruction.target) == name);
  }
}

TEST_CASE("A misused operand is bad input at its line and column") {
  struct Case {
    std::string text;
    uint32_t column;
    std::string words;
  };
  const std::vector<Case> cases = {
      {"add.s32 %r0, %r1;", 1, "Expected 3 operands"},
      {"atom.cas.b32 %r0, [%d0], 1;", 1, "Expected 4 operands"},
      {"mov.b32 %r0, %x1;", 14, "'%x1' is not declared"},
      {"mov.b64 %d9, 0;", 9, "'%d9' is not a declared register"},
      {"min.s32 %r0, %r1, %r2, %r3;", 1, "Expected 3 operands"},
      {"ld.u32 %r0, %d0[1];", 13, "'%d0' is not a declared array"},
      {"bra nowhere;", 5, "'nowhere' is not declared"},
      {"{ inner: } bra inner;", 16, "'inner' is not declared"},
      {"@%r0 exit;", 2, "where a predicate is expected"},
      {"add.s64 %d0, %r0, 1;", 14, "too narrow"},
      {"ld.v4.u32 {%r0, %r1}, [%d0];", 11, "Expected 4 values"},
      {"ld.shared.u32 %r0, [g];", 20, "not in the state space"},
      {"st.param.u32 [n], 1;", 14, "can only be read"},
      {"call f, (%r0, %r1);", 1, "lists 2 where the function declares 1"},
      {".local .b8 huge[4000000000];", 12, "larger than any thread's stack"},
  };
  for (const Case& misuse : cases) {
    Diagnostic complaint;
    try {
      lowered(misuse.text, ".func f(.param .b32 x) { ret; }");
    } catch (const Error& error) {
      complaint = error.diagnostic();
    }
    INFO(misuse.text << "\n" << complaint.cause);
    CHECK(complaint.kind == DiagnosticKind::BadInput);
    CHECK(complaint.location.line == 3);
    CHECK(complaint.location.column == misuse.column);
    CHECK(complaint.cause.find(misuse.words) != std::string::npos);
  }
}

TEST_CASE("Literals and addresses become constants of the operand's type, each once") {
  const isa::Program program = lowered(R"(
    add.f32 %r0, 1.5, 0f3FC00000;
    add.f64 %d0, 0f3FC00000, -2.0;
    mad.wide.s32 %d0, WARP_SZ, -1, -1;
    mov.u64 %d0, g+4;
    ld.param.u32 %r0, [n];)");
  const auto code = counted(program);
  const auto value = [&](size_t pc, size_t source) {
    return program.literal(code.at(pc).sources.at(source));
  };
  CHECK(value(0, 0) == 0x3FC00000);
  CHECK(code[0].sources[0] == code[0].sources[1]);
  CHECK(value(1, 0) == 0x3FF8000000000000);
  CHECK(value(1, 1) == 0xC000000000000000);
  CHECK(value(2, 0) == 32);
  CHECK(value(2, 1) == UINT32_MAX);
  CHECK(value(2, 2) == UINT64_MAX);
  CHECK(value(3, 0) == kGlobalAddress + 4);
  CHECK(code[4].space == Space::KernelParameter);
  CHECK(value(4, 0) + code[4].displacement == 8);
}

TEST_CASE("A register wider than its type is converted under the same guard") {
  const isa::Program program = lowered("mov.pred %p0, 1; @%p0 ld.s8 %d0, [g]; st.u8 [g], %d0;");
  const auto load = std::ranges::find(program.code, Opcode::Load, &isa::Instruction::opcode);
  const isa::Instruction& widen = load[1];
  const isa::Instruction& narrow = load[2];
  CHECK((widen.synthetic && narrow.synthetic));
  CHECK(widen.type == Type::S64);
  CHECK(widen.source_type == Type::S32);
  CHECK(widen.guard == load->guard);
  CHECK(widen.sources == load->results);
  CHECK(narrow.sources == widen.results);
  CHECK(load[3].sources.at(1) == narrow.results.at(0));
}

TEST_CASE("A special register costs an instruction only where the PTX has one") {
  const isa::Program program = lowered("mov.u32 %r0, %tid.y; cvt.u64.u32 %d0, %laneid;");
  CHECK(program.code.at(0).special == isa::Special::ThreadY);
  CHECK_FALSE(program.code.at(0).synthetic);
  CHECK(program.code.at(1).special == isa::Special::Lane);
  CHECK(program.code.at(1).synthetic);
}

TEST_CASE("The hidden carry, inner scopes and vector registers are plain registers") {
  const auto carry = counted(lowered("add.cc.u32 %r0, 1, 2; addc.u32 %r1, 3, 4;"));
  CHECK(carry.at(0).results.at(1) == carry.at(1).sources.at(2));
  CHECK(carry.at(1).results.size() == 1);

  const auto scopes = counted(lowered(
      "mov.b32 %r0, 1; { .reg .b32 %r0; mov.b32 %r0, 2; st.b32 [g], %r0; } st.b32 [g], %r0;"));
  CHECK(scopes.at(0).results != scopes.at(1).results);
  CHECK(scopes.at(2).sources.at(1) == scopes.at(1).results.at(0));
  CHECK(scopes.at(3).sources.at(1) == scopes.at(0).results.at(0));

  const auto vector = counted(lowered(".reg .v2 .b32 v; ld.v2.b32 v, [g]; st.b32 [g], v.y;"));
  CHECK(vector.at(1).sources.at(1) == vector.at(0).results.at(1));
}

TEST_CASE("Only reachable shared arrays get room, far apart but in their true banks") {
  const isa::Program program = lowered(
      ".shared .align 8 .b8 _ZZ3foovE4tile[64]; mov.u32 %r0, first; mov.u32 %r1, rest;",
      ".shared .u32 unused[9]; .shared .u32 first[3]; .extern .shared .align 4 .b8 rest[];");
  const isa::SharedLayout& shared = program.shared;
  REQUIRE(shared.arrays.size() == 2);
  CHECK(shared.arrays[1].name == "tile");
  CHECK(shared.arrays[1].packed_offset == 16);
  CHECK(shared.dynamic.packed_offset == 80);
  uint32_t end = isa::SharedLayout::kReservedBytes;
  for (const isa::SharedArray& array : {shared.arrays[0], shared.arrays[1], shared.dynamic}) {
    CHECK(array.address >= end + isa::SharedLayout::kGap);
    CHECK(array.address % 128 == array.packed_offset % 128);
    end = array.address + array.bytes;
  }
  CHECK(program.literal(program.code[1].sources[0]) == shared.dynamic.address);
}

const char* const kCallees = R"(
  .extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 values);
  .func (.reg .b32 y) twice(.reg .b32 x) { add.s32 y, x, x; ret; }
  .func never() { ret; })";
const char* const kCalls = R"(
  .local .align 8 .b8 depot[20];
  mov.u64 %d0, depot;
  { .param .b64 a; .param .b64 b; .param .b32 c; st.param.b64 [b], %d0; call.uni (c), vprintf, (a, b); }
  mov.u64 %d1, twice;
  { shape: .callprototype (.reg .b32 _) _ (.reg .b32 _); call (%r1), %d1, (%r0), shape; })";

TEST_CASE("A frame holds locals and then parameters, and calls share their room") {
  const isa::Program program = lowered(kCalls, kCallees);
  REQUIRE(program.functions.size() == 3);
  CHECK(program.unset_registers(program.kernel()).size() == 1);  // %r0 is never written.
  CHECK(program.code[0].special == isa::Special::FrameBase);
  CHECK(program.kernel().local_bytes == 20);
  CHECK(program.kernel().frame_bytes == 44);
  CHECK(program.kernel().frame_alignment == 8);
  CHECK(program.calls.at(0).arguments.at(1).offset == 32);
  CHECK(program.functions.at(program.calls[0].callee.value()).external);
  CHECK(program.calls.at(1).arguments.at(0).offset == 20);
  CHECK_FALSE(program.calls[1].callee.has_value());

  const isa::Function& twice = program.functions[1];
  CHECK(twice.address == program.literal(counted(program).at(3).sources.at(0)));
  std::vector<Opcode> opcodes;
  for (isa::Pc pc = twice.entry; pc < twice.end; ++pc) {
    opcodes.push_back(program.code[pc].opcode);
  }
  CHECK(opcodes ==
        std::vector{Opcode::ReadSpecial, Opcode::Load, Opcode::Add, Opcode::Store, Opcode::Return});
}

const char* const kFiles =
    R"(.file 1 "/home/me/k.cu" .file 2 "/toolkit/a.h" .file 3 "/toolkit2/mine.h")";

std::vector<uint32_t> lines_of(const isa::Program& program, Opcode opcode) {
  std::vector<uint32_t> lines;
  for (isa::Pc pc = 0; pc < program.code.size(); ++pc) {
    if (program.code[pc].opcode == opcode) {
      CHECK_FALSE(program.origin_at(pc).in_library);
      lines.push_back(program.location_at(pc).line);
    }
  }
  return lines;
}

TEST_CASE("An inlined header's instructions blame the innermost line of the user's") {
  const isa::Program program = lowered(R"(.loc 1 10 3
    .loc 3 20 1, function_name $L, inlined_at 1 10 3
    .loc 2 500 1, function_name $L, inlined_at 3 20 1
    .loc 2 600 1, function_name $L+4, inlined_at 2 500 1
    membar.gl
      ;
    .loc 1 0 3
    membar.gl;
    .loc 1 11 3
    .loc 2 700 1
    membar.gl;)",
                                       kFiles);
  CHECK(lines_of(program, Opcode::Fence) == std::vector<uint32_t>{20, 20, 11});
  CHECK(program.location_at(0).file == "/toolkit2/mine.h");
  CHECK(program.origin_at(0).ptx == "membar.gl;");
  CHECK(program.origin_at(0).ptx_line == 7);
}

TEST_CASE("A header's function is copied for each line that calls it") {
  const isa::Program program = lowered(".loc 1 5 1 call outer; call outer; .loc 1 6 1 call outer;",
                                       std::string(kFiles) +
                                           ".func inner() { .loc 2 90 1 membar.gl; call inner; } "
                                           ".func outer() { .loc 2 80 1 call inner; }");
  CHECK(program.functions.size() == 5);
  CHECK(lines_of(program, Opcode::Fence) == std::vector<uint32_t>{5, 6});
}

TEST_CASE("The verifier refuses operands and branches that execution could not trust") {
  const isa::Program sound = lowered("again: add.s32 %r0, 1, 2; bra again;");
  const auto damaged = [&](auto damage) {
    isa::Program program = sound;
    damage(program.code);
    return program;
  };
  CHECK_THROWS_AS(verify(damaged([](auto& code) { code[0].sources.pop_back(); })), Error);
  CHECK_THROWS_AS(verify(damaged([](auto& code) { code[0].type = Type::S64; })), Error);
  CHECK_THROWS_AS(verify(damaged([](auto& code) { code[0].results[0].index = 128; })), Error);
  CHECK_THROWS_AS(verify(damaged([](auto& code) { code[1].target = 2; })), Error);
  CHECK_THROWS_AS(verify(damaged([](auto& code) { code[1] = code[0]; })), Error);
}

TEST_CASE("However PTX is damaged, it lowers or is called bad input") {
  const std::string sound = kernel_text(std::string(kCalls) + R"(
    .shared .u32 s[4]; .reg .v2 .b32 v; list: .branchtargets a, b;
    a: @!%p0 ld.shared.v2.u32 {%r0, _}, [s+4]; setp.lt.and.s32 %p0|%p1, %r0, -1, !%p2;
    mov.b64 %d0, v; @%p1 brx.idx %r0, list; b: atom.cas.b32 %r0, [%d0], 1, %tid.x; @%p0 bra a;)",
                                        kCallees);
  REQUIRE_NOTHROW(lowered_text(sound));
  std::mt19937 random(1);
  for (int round = 0; round < 5000; ++round) {
    std::string text = sound;
    const std::string piece = text.substr(random() % text.size(), random() % 6);
    const size_t place = random() % text.size();
    text.replace(place, random() % 6, piece);
    try {
      lowered_text(text);
    } catch (const Error& error) {
      INFO(text << "\n" << error.what());
      REQUIRE(error.diagnostic().kind == DiagnosticKind::BadInput);
    }
  }
}

}  // namespace
}  // namespace warpsim::lower
