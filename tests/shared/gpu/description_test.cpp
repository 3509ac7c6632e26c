#include "shared/gpu/description.h"

#include "shared/diagnostic.h"
#include "shared/gpu/presets.h"
#include "tests/support/catch.h"

namespace warpsim::gpu {
namespace {

constexpr const char* kCard =
    "Name = Small card\n"
    "Architecture = sm_90\n"
    "MultiProcessorCount = 4\n"
    "ClockRate = 1000000\n"
    "MemoryClockRate = 2000000\n"
    "GlobalMemoryBusWidth = 64\n"
    "L2CacheSize = 1048576\n"
    "GlobalMemoryMiB = 8192\n";

template <class Work>
Diagnostic error_of(Work work) {
  try {
    work();
  } catch (const Error& error) {
    return error.diagnostic();
  }
  FAIL("there was no error");
  return {};
}

Diagnostic error_in(const std::string& description) {
  return error_of([&] { read_description(description, "small.gpu"); });
}

TEST_CASE("the presets have the figures that the cards report") {
  const Gpu& h100 = preset_named(kDefaultPreset);
  CHECK(h100.label == "H100");
  CHECK(h100.architecture.number() == 90);
  CHECK(h100.architecture.max_warps_per_sm() == 64);
  CHECK(h100.sm_count == 132);
  CHECK(h100.memory_bytes == uint64_t{81559} << 20);
  CHECK(h100.memory_bytes_per_second() == Approx(3352.32e9));
  CHECK(h100.attribute("MaxTexture2DLinearPitch") == 2097120);
  CHECK(h100.attribute("Integrated") == 0);
  CHECK_FALSE(h100.attribute("Name"));

  const Gpu& h200 = preset_named("h200");
  CHECK(h200.l2_bytes == 60 << 20);
  CHECK(h200.attribute("GlobalMemoryBusWidth") == 6016);
  CHECK(h200.attribute("MaxSharedMemoryPerBlockOptin") == 232448);
}

TEST_CASE("a preset is found by its id or its name, in any case") {
  for (const Gpu& gpu : presets()) {
    CHECK(&preset_named(gpu.id) == &gpu);
    CHECK(&preset_named(gpu.name) == &gpu);
  }
  CHECK(preset_named("H200").id == "h200");
}

TEST_CASE("an unknown GPU gets the nearest names, or else all") {
  const Diagnostic near = error_of([] { preset_named("h2000"); });
  CHECK(near.kind == DiagnosticKind::Usage);
  CHECK_THAT(near.cause, has_text("h2000"));
  CHECK_THAT(near.remedy, has_text("Did you mean h200"));
  CHECK_THAT(error_of([] { preset_named("abacus"); }).remedy, has_text("h100") && has_text("h200"));
}

TEST_CASE("a description inherits from its architecture, and may replace what it inherits") {
  const Gpu gpu = read_description(std::string("\xEF\xBB\xBF# Saved on Windows\r\n\r\n") + kCard +
                                       "  MaxBlocksPerMultiprocessor=8  # fewer\r\nEccEnabled = 0",
                                   "my.cards/small.gpu");
  CHECK(gpu.id == "small");
  CHECK(gpu.label == "Small card");
  CHECK(gpu.memory_bytes == uint64_t{8} << 30);
  CHECK(gpu.architecture.max_threads_per_sm == 2048);
  CHECK(gpu.architecture.max_blocks_per_sm == 8);
  CHECK(gpu.attribute("EccEnabled") == 0);
}

TEST_CASE("a mistake in a description is reported with its line") {
  const auto [line, message] = GENERATE(table<std::string, std::string>({
      {"EccEnabled", "is not a setting"},
      {"ClockRate = 5", "already set on line 4"},
      {"EccEnabeld = 1", "Did you mean EccEnabled?"},
      {"EccEnabled = yes", "cannot be yes"},
      {"MaxPitch = 12 bytes", "cannot be 12 bytes"},
      {"MaxPitch = 4294967296", "from 0 to 2147483647"},
      {"RegisterAllocationUnit = 0", "from 1 to"},
      {"MaxThreadsPerMultiProcessor = 31", "from 32 to"},
  }));
  CAPTURE(line);
  const Diagnostic error = error_in(kCard + line);
  CHECK(error.location == SourceLocation{"small.gpu", 9});
  CHECK_THAT(error.cause + error.remedy, has_text(message));
}

TEST_CASE("a description needs a known architecture and the card's own figures") {
  CHECK_THAT(error_in("").cause, has_text("lacks Architecture"));
  CHECK_THAT(error_in("Architecture = sm_1").remedy, has_text("sm_90"));
  CHECK_THAT(error_in("Architecture = sm_90\nName = X").cause,
             has_text("lacks MultiProcessorCount"));
}

}  // namespace
}  // namespace warpsim::gpu
