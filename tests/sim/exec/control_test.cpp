// Divergence, calls, barriers, collectives and printf.
#include <bit>
#include <deque>

#include "sim/exec/ops/printf.h"
#include "tests/sim/exec/test_kernel.h"
#include "tests/support/catch.h"

namespace warpsim::exec::test {
namespace {

constexpr const char* kTriangle = R"(
  .func (.param .b32 sum) triangle(.param .b32 n) {
    .reg .b32 %n, %rest;
    .reg .pred %last;
    ld.param.b32 %n, [n];
    setp.eq.u32 %last, %n, 0;
    @%last bra done;
    sub.u32 %rest, %n, 1;
    { .param .b32 a; .param .b32 r; st.param.b32 [a], %rest; call (r), triangle, (a);
      ld.param.b32 %rest, [r]; }
    add.u32 %n, %n, %rest;
  done:
    st.param.b32 [sum], %n;
    ret;
  }
  .func (.param .b32 out) twice(.param .b32 n) {
    .reg .b32 %n;
    ld.param.b32 %n, [n];
    add.u32 %n, %n, %n;
    st.param.b32 [out], %n;
    ret;
  })";

std::string call_of(const std::string& callee, const std::string& argument) {
  const bool indirect = callee.front() == '%';
  return "{ .param .b32 a; .param .b32 r; shape: .callprototype (.param .b32 _) _ (.param .b32 _);"
         "st.param.b32 [a], " +
         argument + "; call (r), " + callee + ", (a)" + (indirect ? ", shape" : "") +
         "; ld.param.b32 %result, [r]; }";
}

class ListedArguments : public PrintfArguments {
 public:
  explicit ListedArguments(std::deque<uint64_t> values) : values_(std::move(values)) {}

  uint64_t next(uint32_t bytes) override {
    const uint64_t value = values_.front();
    values_.pop_front();
    return bytes == 4 ? static_cast<uint32_t>(value) : value;
  }
  std::string text_at(uint64_t /*address*/, size_t longest) override {
    return std::string("text").substr(0, longest);
  }

 private:
  std::deque<uint64_t> values_;
};

std::string printed(std::string_view format, std::deque<uint64_t> values) {
  ListedArguments arguments(std::move(values));
  std::string output;
  format_printf(format, arguments, output);
  return output;
}

}  // namespace

TEST_CASE("the sides of a branch run apart, and rejoin after it") {
  TestKernel kernel(R"(
      setp.lt.u32 %p0, %tid32, 5;
      @%p0 bra few;
      activemask.b32 %r0;
    joined:
      activemask.b32 %r1;
      st.global.u32 [%mine + 128], %r1;
      mov.u32 %result, %r0;
      bra end;
    few:
      activemask.b32 %r0;
      bra joined;
    end:)");
  kernel.run({1}, {20});
  CHECK(kernel.first_words(20) ==
        each(20, [](uint32_t lane) { return lane < 5 ? 0x1F : 0xFFFE0; }));
  CHECK(kernel.words()[32] == 0xFFFFF);
}

TEST_CASE("lanes that leave a loop early wait for the last") {
  TestKernel kernel(R"(
    again:
      add.u32 %r0, %r0, 1;
      setp.le.u32 %p0, %r0, %tid32;
      @%p0 bra again;
      activemask.b32 %result;)");
  kernel.run({1}, {32});
  CHECK(kernel.first_words(32) == std::vector<uint32_t>(32, ~0U));
}

TEST_CASE("a branch table sends each lane its own way") {
  TestKernel kernel(R"(
      rem.u32 %r0, %tid32, 3;
    ways: .branchtargets zero, one, two;
      brx.idx %r0, ways;
    zero: add.u32 %result, %result, 100;
    one: add.u32 %result, %result, 10;
    two: add.u32 %result, %result, 1;)");
  kernel.run({1}, {4});
  CHECK(kernel.first_words(4) == std::vector<uint32_t>{111, 11, 1, 111});
}

TEST_CASE("each lane recurses to a depth of its own, and calls through a pointer of its own") {
  TestKernel kernel(
      "mov.u64 %d0, triangle; mov.u64 %d1, twice; setp.lt.u32 %p0, %tid32, 50;"
      "selp.u64 %d2, %d0, %d1, %p0;" +
          call_of("%d2", "%tid32"),
      kTriangle);
  CHECK(kernel.run({1}, {70}).ending == Ending::Completed);
  CHECK(kernel.first_words(70) ==
        each(70, [](uint32_t n) { return n < 50 ? n * (n + 1) / 2 : 2 * n; }));
}

TEST_CASE("recursion is held to the stack's limit") {
  TestKernel kernel(call_of("triangle", "1000"), kTriangle);
  CHECK(kernel.run({1}, {1}).ending == Ending::StackOverflow);
  kernel.machine.stack_bytes = 32768;
  CHECK(kernel.run({1}, {1}).ending == Ending::Completed);
  CHECK(kernel.words()[0] == 500500);
}

TEST_CASE("a call through a wild pointer is a fault") {
  const Outcome outcome = TestKernel(call_of("%data", "1"), kTriangle).run({1}, {1});
  CHECK(outcome.ending == Ending::IllegalAddress);
  CHECK_THAT(outcome.diagnostics.at(0).cause, has_text("no device function"));
}

TEST_CASE("an unknown instruction fails by name, and only when it is reached") {
  TestKernel kernel("setp.eq.u32 %p0, %thread, 40; @%p0 frobnicate.b32 %r0, %r1;");
  CHECK(kernel.run({1}, {40}).ending == Ending::Completed);
  const Outcome outcome = kernel.run({1}, {41});
  CHECK(outcome.ending == Ending::Unsupported);
  CHECK_THAT(outcome.diagnostics.at(0).cause, has_text("frobnicate.b32"));
}

TEST_CASE("a named barrier lets a producer warp hand data to a consumer") {
  TestKernel kernel(R"(
      .shared .b32 cell;
      setp.lt.u32 %p0, %tid32, 32;
      @%p0 bra consume;
      setp.ge.u32 %p1, %tid32, 64;
      @%p1 bra end;
      st.shared.u32 [cell], 9;
      bar.arrive 1, 64;
      bra end;
    consume:
      bar.sync 1, 64;
      ld.shared.u32 %result, [cell];
    end:
      bar.sync 0;)");
  CHECK(kernel.run({1}, {96}).ending == Ending::Completed);
  CHECK(kernel.first_words(96) == each(96, [](uint32_t thread) { return thread < 32 ? 9 : 0; }));
}

TEST_CASE("a reducing barrier counts the threads that have not exited") {
  TestKernel kernel(R"(
    setp.ge.u32 %p0, %tid32, 45;
    @%p0 exit;
    setp.lt.u32 %p1, %tid32, 7;
    bar.red.popc.u32 %result, 0, !%p1;)");
  kernel.run({1}, {128});
  CHECK(kernel.first_words(46) == each(46, [](uint32_t thread) { return thread < 45 ? 38 : 0; }));
}

TEST_CASE("lanes meet by their member masks, each group by itself") {
  TestKernel kernel(R"(
      and.b32 %r0, %tid32, 24;
      shl.b32 %r1, 0xFF, %r0;
      and.b32 %r2, %tid32, 1;
      setp.eq.u32 %p0, %r2, 1;
      @%p0 bra odd;
      redux.sync.add.u32 %result, 1, %r1;
      bra end;
    odd:
      redux.sync.add.u32 %result, %r0, %r1;
    end:)");
  CHECK(kernel.run({1}, {32}).ending == Ending::Completed);
  CHECK(kernel.first_words(32) == each(32, [](uint32_t lane) { return 4 + 4 * (lane & 24); }));
}

TEST_CASE("printf keeps the blocks' order, up to a limit and up to a block that faults") {
  TestKernel kernel(R"(
    .local .align 8 .b8 format[8];
    mad.lo.u32 %r0, %block, 256, 0x3062;  // "b0", "b1" and so on
    st.local.u32 [format], %r0;
    cvta.local.u64 %d0, format;
    { .param .b64 a; .param .b64 b; .param .b32 r; st.param.b64 [a], %d0; st.param.b64 [b], 0;
      call (r), vprintf, (a, b); }
    setp.eq.u32 %p0, %block, 4;
    @%p0 trap;)",
                    ".extern .func (.param .b32 r) vprintf(.param .b64 a, .param .b64 b);");
  CHECK(kernel.run({9}, {1}, 4).output == "b0b1b2b3b4");
  kernel.machine.output_bytes = 5;
  const Outcome outcome = kernel.run({4}, {1});
  CHECK(outcome.output == "b0b1");
  CHECK_THAT(outcome.diagnostics.at(0).cause, has_text("more than 5 bytes"));
}

TEST_CASE("printf formats as C does") {
  const auto minus_three = static_cast<uint64_t>(-3);
  CHECK(printed("%d %u %lld %hhu", {minus_three, minus_three, minus_three, 0x1FF}) ==
        "-3 4294967293 -3 255");
  CHECK(printed("[%-5d|%05x|%*d]", {7, 255, 4, 1}) == "[7    |000ff|   1]");
  CHECK(printed("%.2f %g", {std::bit_cast<uint64_t>(2.718), std::bit_cast<uint64_t>(1e10)}) ==
        "2.72 1e+10");
  CHECK(printed("%s %.2s %s %c 100%%", {1, 1, 0, 'q'}) == "text te (null) q 100%");
  CHECK(printed("%n %y 5%", {}) == "%n %y 5%");
}

}  // namespace warpsim::exec::test
