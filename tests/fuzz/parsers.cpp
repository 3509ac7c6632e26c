#include "tests/fuzz/parsers.h"

#include <string>
#include <vector>

#include "shared/binary/cubin.h"
#include "shared/binary/fat_binary.h"
#include "shared/binary/image.h"
#include "shared/gpu/description.h"
#include "shared/gpu/occupancy.h"
#include "shared/profile/json.h"
#include "shared/profile/read.h"
#include "shared/support/expression.h"
#include "sim/lower/lower.h"
#include "sim/ptx/link.h"
#include "tools/compare/comparison.h"
#include "tools/export/comparison.h"
#include "tools/export/flow_dot.h"
#include "tools/export/sweep_csv.h"
#include "tools/export/timeline.h"
#include "tools/import/load.h"
#include "tools/launch/launch_file.h"
#include "tools/launch/resolve.h"
#include "tools/page/chart_data.h"
#include "tools/page/flow_data.h"
#include "tools/page/profile_page.h"
#include "tools/sweep/json.h"
#include "tools/terminal/comparison_view.h"
#include "tools/terminal/sweep_view.h"
#include "tools/terminal/terminal.h"

namespace warpsim::fuzz {
namespace {

/// More than this is not filled or unpacked: it would only measure the allocator.
constexpr uint64_t kMostBytesTouched = 1 << 20;

void read_ptx(std::string_view bytes) {
  const std::string text(bytes);
  const ptx::Module module("fuzzed.ptx", text);
  ptx::VariableAddresses addresses;
  for (const ptx::Variable& variable : module.variables()) {
    addresses.emplace(variable.name, (addresses.size() + 1) << 40);
  }
  for (const ptx::Variable& variable : module.variables()) {
    if (variable.bytes <= kMostBytesTouched) {
      std::vector<std::byte> value(variable.bytes);
      module.write_initial_value(variable, addresses, value);
    }
  }
  for (const ptx::Function& function : module.functions()) {
    if (function.is_kernel) {
      lower::lower_kernel(module, function.name, addresses);
    }
  }
  launch::signatures_in(text, {});
  ptx::link("fuzzed.ptx", {text, text});
}

void read_fat_binary(std::string_view bytes) {
  const binary::Container container = binary::read_container(bytes);
  for (const binary::Entry& entry : container.entries) {
    container.best_for(entry.kind, entry.architecture);
    if (entry.unpacked_bytes <= kMostBytesTouched) {
      entry.unpack();
    }
  }
}

void read_cubin(std::string_view bytes) {
  binary::read_cubin(bytes);
  const binary::Image image(binary::with_ptx(bytes, {".target sm_90"}));
}

void read_launch_file(std::string_view bytes) {
  static const std::vector<launch::Signature> kKernels = launch::signatures_in(
      R"(.version 8.0 .target sm_75 .address_size 64
      .entry _Z5saxpyifPKfPf(.param .u32 n, .param .f32 a, .param .u64 x, .param .u64 y) { ret; }
      .entry copy(.param .u64 p, .param .u64 q, .param .u32 n) { ret; }
      .entry plain(.param .u64 p, .param .f64 v, .param .align 8 .b8 s[16]) { ret; })",
      "__global__ void saxpy(int n, float a, const float* x, float* y) {}");
  const launch::Description description = launch::parse_launch_file(bytes, "fuzzed.launch");
  launch::kernels_named(description.kernel.text, kKernels);
  launch::resolve(description, {.candidates = kKernels});
}

void read_expression(std::string_view bytes) {
  const Expression expression(bytes);
  expression.comparisons();
  expression.evaluate([](std::string_view name) { return name.size() - 1.0; });
  expression.check_names({"n", "block", "global_load_sectors"});
  expression.whole_number({{"n", 1000}, {"block", 0}, {"global_load_sectors", 0.5}});
}

void show(const Profile& profile) {
  profile_text(profile);
  terminal::render_report(profile, {});
  exports::timeline_json(profile);
  exports::flow_dot(profile);
  const compare::Comparison comparison = compare::compare(profile, profile);
  terminal::render_comparison(comparison, {});
  exports::comparison_csv(comparison);
  page::comparison_page(comparison);
  page::profile_page(profile);
}

void read_export(std::string_view bytes) {
  terminal::render_report(import::parse_profile(bytes, "fuzzed.csv"), {});
}

void read_profile(std::string_view bytes) { show(warpsim::read_profile(bytes, "fuzzed.json")); }

void read_device_file(std::string_view bytes) {
  const gpu::Gpu gpu = gpu::read_description(bytes, "fuzzed.gpu");
  gpu::occupancy_of(gpu.architecture, {256, 32, 1024});
}

void read_sweep(std::string_view bytes) {
  const sweep::Sweep sweep = sweep::read_sweep(bytes, "fuzzed.json");
  terminal::render_sweep(sweep, {});
  exports::sweep_csv(sweep);
  page::sweep_page(sweep);
}

constexpr Parser kParsers[] = {
    {"ptx", read_ptx},
    {"fat-binary", read_fat_binary},
    {"cubin", read_cubin},
    {"launch-file", read_launch_file},
    {"expression", read_expression},
    {"export", read_export},
    {"profile", read_profile},
    {"device-file", read_device_file},
    {"sweep", read_sweep},
};

}  // namespace

bool Parser::accepts(std::string_view bytes) const {
  try {
    read(bytes);
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::span<const Parser> parsers() { return kParsers; }

}  // namespace warpsim::fuzz
