#include "shared/gpu/description.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <utility>
#include <vector>

#include "shared/diagnostic.h"
#include "shared/text.h"

namespace warpsim::gpu {
namespace {

struct EmbeddedFile {
  std::string_view stem;
  std::string_view text;
};

constexpr EmbeddedFile kDefaults[] = {
#include "defaults.inc"
};
constexpr EmbeddedFile kArchitectures[] = {
#include "architectures.inc"
};

/// The keys that no architecture has a value for.
constexpr std::string_view kTextKeys[] = {"Name", "Label", "Architecture"};
constexpr std::string_view kCardKeys[] = {"MultiProcessorCount",  "ClockRate",   "MemoryClockRate",
                                          "GlobalMemoryBusWidth", "L2CacheSize", "GlobalMemoryMiB"};

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr uint64_t kMebibyte = uint64_t{1} << 20;

[[noreturn]] void fail(SourceLocation location, std::string cause, std::string remedy) {
  throw Error(Diagnostic{.kind = DiagnosticKind::BadInput,
                         .cause = std::move(cause),
                         .remedy = std::move(remedy),
                         .location = std::move(location)});
}

struct Setting {
  std::string_view value;
  SourceLocation location;
};

using Settings = std::map<std::string_view, Setting>;

void add_setting(Settings& settings, std::string_view line, const SourceLocation& location) {
  const size_t equals = line.find('=');
  const std::string_view key = trimmed(line.substr(0, equals));
  const std::string_view value =
      equals == std::string_view::npos ? std::string_view() : trimmed(line.substr(equals + 1));
  if (key.empty() || value.empty()) {
    fail(location, fmt::format("\"{}\" is not a setting.", line), "Write it as Key = value.");
  }
  const auto [earlier, added] = settings.try_emplace(key, Setting{value, location});
  if (!added) {
    fail(location, fmt::format("{} is already set on line {}.", key, earlier->second.location.line),
         "Remove one of the two.");
  }
}

Settings read_settings(std::string_view text, std::string_view file) {
  if (text.starts_with(kByteOrderMark)) {
    text.remove_prefix(kByteOrderMark.size());
  }
  Settings settings;
  SourceLocation location{.file = std::string(file)};
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    ++location.line;
    const std::string_view content = trimmed(line.substr(0, line.find('#')));
    if (!content.empty()) {
      add_setting(settings, content, location);
    }
  }
  return settings;
}

/// What a card of the named architecture has without saying so.
Settings inherited_settings(const Setting& architecture) {
  std::vector<std::string> known;
  for (const EmbeddedFile& file : kArchitectures) {
    if (file.stem == architecture.value) {
      Settings settings = read_settings(file.text, file.stem);
      settings.merge(read_settings(kDefaults[0].text, kDefaults[0].stem));
      return settings;
    }
    known.emplace_back(file.stem);
  }
  fail(architecture.location, fmt::format("There is no architecture {}.", architecture.value),
       fmt::format("Use {}.", listed(known, "or")));
}

void reject_unknown_keys(const Settings& own, const Settings& inherited) {
  std::vector<std::string> known(std::begin(kTextKeys), std::end(kTextKeys));
  known.insert(known.end(), std::begin(kCardKeys), std::end(kCardKeys));
  for (const auto& [key, setting] : inherited) {
    known.emplace_back(key);
  }
  for (const auto& [key, setting] : own) {
    if (std::find(known.begin(), known.end(), key) == known.end()) {
      const std::string hint = did_you_mean(key, known);
      fail(setting.location, fmt::format("A GPU has no {}.", key),
           hint.empty() ? "Remove the line." : hint);
    }
  }
}

/// A card's settings on top of those that it inherits.
class Description {
 public:
  Description(std::string_view text, std::string file)
      : file_(std::move(file)), settings_(read_settings(text, file_)) {
    Settings inherited = inherited_settings(setting("Architecture"));
    reject_unknown_keys(settings_, inherited);
    settings_.merge(inherited);
  }

  const Settings& settings() const { return settings_; }
  std::string text(std::string_view key) const { return std::string(setting(key).value); }

  /// CUDA reports its attributes as int, so none may be larger.
  uint32_t number(std::string_view key, int32_t least = 1) const {
    const auto& [value, location] = setting(key);
    const char* end = value.data() + value.size();
    int32_t parsed = 0;
    const auto [stop, error] = std::from_chars(value.data(), end, parsed);
    if (error != std::errc() || stop != end || parsed < least) {
      fail(location, fmt::format("{} cannot be {}.", key, value),
           fmt::format("Give a whole number from {} to {}.", least,
                       std::numeric_limits<int32_t>::max()));
    }
    return parsed;
  }

 private:
  const Setting& setting(std::string_view key) const {
    const auto found = settings_.find(key);
    if (found == settings_.end()) {
      fail({.file = file_}, fmt::format("The description of this GPU lacks {}.", key),
           fmt::format("Add a line \"{} = ...\".", key));
    }
    return found->second;
  }

  std::string file_;
  Settings settings_;
};

Architecture architecture_of(const Description& from) {
  return {
      .major = from.number("ComputeCapabilityMajor"),
      .minor = from.number("ComputeCapabilityMinor", 0),
      .max_grid = {from.number("MaxGridDimX"), from.number("MaxGridDimY"),
                   from.number("MaxGridDimZ")},
      .max_block = {from.number("MaxBlockDimX"), from.number("MaxBlockDimY"),
                    from.number("MaxBlockDimZ")},
      .max_threads_per_block = from.number("MaxThreadsPerBlock"),
      .max_threads_per_sm = from.number("MaxThreadsPerMultiProcessor", kWarpSize),
      .max_blocks_per_sm = from.number("MaxBlocksPerMultiprocessor"),
      .registers_per_sm = from.number("MaxRegistersPerMultiprocessor"),
      .max_registers_per_block = from.number("MaxRegistersPerBlock"),
      .max_registers_per_thread = from.number("MaxRegistersPerThread"),
      .min_registers_per_thread = from.number("MinRegistersPerThread"),
      .register_allocation_unit = from.number("RegisterAllocationUnit"),
      .partitions_per_sm = from.number("PartitionsPerMultiprocessor"),
      .shared_bytes_per_sm = from.number("MaxSharedMemoryPerMultiprocessor"),
      .max_shared_bytes_per_block = from.number("MaxSharedMemoryPerBlock"),
      .max_shared_bytes_per_block_opt_in = from.number("MaxSharedMemoryPerBlockOptin"),
      .reserved_shared_bytes_per_block = from.number("ReservedSharedMemoryPerBlock", 0),
      .shared_allocation_unit_bytes = from.number("SharedMemoryAllocationUnit"),
      .constant_bytes = from.number("TotalConstantMemory"),
  };
}

std::string stem_of(const std::string& file) {
  const std::string name = file.substr(file.rfind('/') + 1);
  return name.substr(0, name.rfind('.'));
}

}  // namespace

Gpu read_description(std::string_view text, const std::string& file) {
  const Description from(text, file);
  Gpu gpu{
      .id = stem_of(file),
      .label = from.text(from.settings().contains("Label") ? "Label" : "Name"),
      .name = from.text("Name"),
      .architecture = architecture_of(from),
      .sm_count = from.number("MultiProcessorCount"),
      .known_clock_khz = from.number("ClockRate"),
      .known_memory_bytes_per_second = 2.0 * 1000.0 * from.number("MemoryClockRate") *
                                       from.number("GlobalMemoryBusWidth") / 8.0,
      .l2_bytes = from.number("L2CacheSize"),
      .memory_bytes = from.number("GlobalMemoryMiB") * kMebibyte,
  };
  for (const auto& [key, setting] : from.settings()) {
    if (std::find(std::begin(kTextKeys), std::end(kTextKeys), key) == std::end(kTextKeys)) {
      gpu.attributes.emplace(key, from.number(key, 0));
    }
  }
  return gpu;
}

}  // namespace warpsim::gpu
