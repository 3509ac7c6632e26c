#include "shared/profile/json.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <span>

#include "shared/text.h"

namespace warpsim {

using Json = nlohmann::json;

namespace {

// The names of each enumeration's values, in its order.
constexpr std::array kSources = {"simulated", "measured"};
constexpr std::array kLimits = {"threads", "blocks", "registers", "shared-memory"};
constexpr std::array kDirections = {"host-to-device", "device-to-host", "device-to-device",
                                    "host-to-host"};
constexpr std::array kSpaces = {"global", "shared", "local", "constant"};
constexpr std::array kOperations = {"load", "store", "atomic"};
constexpr std::array kReasons = {"polling", "recursion", "shared-atomics", "merged-atomics",
                                 "unrolled-loop"};
constexpr std::array kVerdicts = {"met", "missed", "no-launch", "absent-metric", "unfinished"};
constexpr std::array kRoles = {"other", "branch", "fp16", "fp32", "fp64"};
constexpr std::array kPatterns = {"contiguous",    "same-address", "compact",    "misaligned",
                                  "strided",       "rows",         "idle-lanes", "scattered",
                                  "bank-conflict", "contended"};
constexpr auto kElements = [] {
  std::array<const char*, kElementTypes.size()> names{};
  std::ranges::transform(kElementTypes, names.begin(), &ElementInfo::name);
  return names;
}();

using Names = std::span<const char* const>;

/// Runs `read`, and puts `step` before the place of any damage that it finds.
template <class Read>
void within(const std::string& step, Read read) {
  try {
    read();
  } catch (DamagedJson& damage) {
    damage.place.insert(0, step);
    throw;
  }
}

void expect(bool holds, const Json& json, const char* expected) {
  constexpr size_t kQuotedBytes = 40;
  if (!holds) {
    const std::string found = json_line(json);
    throw DamagedJson("should be " + std::string(expected) + ", but is " +
                      found.substr(0, kQuotedBytes) + (found.size() > kQuotedBytes ? "..." : ""));
  }
}

/// A piece's keys are listed once, in a function `keys` that takes either a Writer or a Reader.
class Writer {
 public:
  template <class T>
  using Piece = const T;

  explicit Writer(Json& json) : json_(json) { json_ = Json::object(); }

  template <class T>
  void key(const char* name, const T& value) {
    json_[name] = encode(value);
  }

  /// One of the format's fixed keys. A reader does without any other.
  template <class... Values>
  void fixed_key(const char* name, const Values&... values) {
    key(name, values...);
  }

  /// Left out where it has its type's default.
  template <class T>
  void sparse_key(const char* name, const T& value) {
    if (value != T{}) {
      key(name, value);
    }
  }

  template <class T>
  void key(const char* name, const std::optional<T>& value) {
    if (value) {
      key(name, *value);
    }
  }

  template <class Enum>
  void key(const char* name, Enum value, Names names) {
    json_[name] = names[static_cast<size_t>(value)];
  }

  template <class T>
  static Json encode(const T& value) {
    Json json;
    if constexpr (requires(Writer & writer) { keys(writer, value); }) {
      Writer writer(json);
      keys(writer, value);
    } else {
      json = value;
    }
    return json;
  }

  template <class T>
  static Json encode(const std::vector<T>& values) {
    Json json = Json::array();
    for (const T& value : values) {
      json.push_back(encode(value));
    }
    return json;
  }

  static Json encode(const Dim3& dim) { return Json::array({dim.x, dim.y, dim.z}); }
  static Json encode(DiagnosticKind kind) { return name_of(kind); }

 private:
  Json& json_;
};

class Reader {
 public:
  template <class T>
  using Piece = T;

  explicit Reader(const Json& json) : json_(json) { expect(json.is_object(), json, "an object"); }

  template <class T, class... Spelling>
  void key(const char* name, T& value, const Spelling&... names) {
    if (has(name)) {
      within("." + std::string(name), [&] { decode(json_.at(name), value, names...); });
    }
  }

  template <class... Values>
  void fixed_key(const char* name, Values&... values) {
    if (!has(name)) {
      throw DamagedJson("has no \"" + std::string(name) + "\"");
    }
    key(name, values...);
  }

  template <class T>
  void sparse_key(const char* name, T& value) {
    key(name, value);
  }

  template <class T>
  static void decode(const Json& json, T& value) {
    if constexpr (requires(Reader & reader) { keys(reader, value); }) {
      Reader reader(json);
      value = T{};
      keys(reader, value);
      if constexpr (requires { complete(reader, value); }) {
        complete(reader, value);
      }
    } else {
      expect_type<T>(json);
      json.get_to(value);
    }
  }

  template <class T>
  static void decode(const Json& json, std::optional<T>& value) {
    decode(json, value.emplace());
  }

  template <class T>
  static void decode(const Json& json, std::vector<T>& values) {
    expect(json.is_array(), json, "a list");
    values.clear();
    for (const Json& element : json) {
      const std::string step = "[" + std::to_string(values.size()) + "]";
      within(step, [&] { decode(element, values.emplace_back()); });
    }
  }

  static void decode(const Json& json, std::map<std::string, std::string>& texts) {
    Reader reader(json);
    for (const auto& member : json.items()) {
      reader.key(member.key().c_str(), texts[member.key()]);
    }
  }

  template <class Enum>
  static void decode(const Json& json, Enum& value, Names names) {
    const auto found = std::find(names.begin(), names.end(), text_of(json));
    if (found == names.end()) {
      expect(false, json, listed({names.begin(), names.end()}, "or").c_str());
    }
    value = static_cast<Enum>(found - names.begin());
  }

  static void decode(const Json& json, Dim3& dim) {
    expect(json.is_array() && json.size() == 3, json, "[x, y, z]");
    within("[0]", [&] { decode(json[0], dim.x); });
    within("[1]", [&] { decode(json[1], dim.y); });
    within("[2]", [&] { decode(json[2], dim.z); });
  }

  /// A later version may know more kinds. Their findings still say what happened.
  static void decode(const Json& json, DiagnosticKind& kind) {
    kind = diagnostic_kind_named(text_of(json)).value_or(DiagnosticKind::Note);
  }

 private:
  bool has(const char* name) const { return json_.contains(name) && !json_.at(name).is_null(); }

  static std::string text_of(const Json& json) {
    expect_type<std::string>(json);
    return json.get<std::string>();
  }

  template <class T>
  static void expect_type(const Json& json) {
    if constexpr (std::is_same_v<T, std::string>) {
      expect(json.is_string(), json, "text");
    } else if constexpr (std::is_same_v<T, bool>) {
      expect(json.is_boolean(), json, "true or false");
    } else if constexpr (std::is_unsigned_v<T>) {
      expect(is_whole(json) && json.get<uint64_t>() <= std::numeric_limits<T>::max(), json,
             "a whole number in range");
    } else if constexpr (std::is_arithmetic_v<T>) {
      expect(json.is_number(), json, "a number");
    }
  }

  /// Scripts that edit a profile write 64 as 64.0.
  static bool is_whole(const Json& json) {
    constexpr double kTooLarge = 0x1p64;
    const double number = json.is_number() ? json.get<double>() : -1;
    return json.is_number_unsigned() ||
           (number >= 0 && number < kTooLarge && number == std::floor(number));
  }

  const Json& json_;
};

/// A T, which is constant for a Writer.
template <class Io, class T>
using Piece = typename Io::template Piece<T>;

template <class Io>
void keys(Io& io, Piece<Io, LaunchShape>& shape) {
  io.fixed_key("grid", shape.grid);
  io.fixed_key("block", shape.block);
  io.key("dynamic_shared_bytes", shape.dynamic_shared_bytes);
}

template <class Io>
void keys(Io& io, Piece<Io, ProfiledDevice>& device) {
  io.fixed_key("name", device.name);
  io.sparse_key("sm_count", device.sm_count);
  io.sparse_key("compute_capability", device.compute_capability);
  io.sparse_key("clock_khz", device.clock_khz);
  io.sparse_key("driver_cuda_version", device.driver_cuda_version);
}

template <class Io>
void keys(Io& io, Piece<Io, Residency>& residency) {
  io.key("blocks_per_sm", residency.blocks_per_sm);
  io.key("limit", residency.limit, kLimits);
}

template <class Io>
void keys(Io& io, Piece<Io, Caveat>& caveat) {
  io.key("reason", caveat.reason, kReasons);
  io.key("space", caveat.space, kSpaces);
  io.key("operation", caveat.operation, kOperations);
}

template <class Io>
void keys(Io& io, Piece<Io, LaunchRecord>& launch) {
  io.fixed_key("kernel", launch.kernel);
  io.key("mangled_name", launch.mangled_name);
  keys(io, launch.shape);
  io.key("process", launch.process);
  io.key("device", launch.device);
  io.key("stream", launch.stream);
  io.key("finished", launch.finished);
  io.fixed_key("metrics", launch.metrics);
  io.key("occupancy", launch.residency);
  io.sparse_key("caveats", launch.caveats);
  io.sparse_key("sampled_blocks", launch.sampled_blocks);
}

template <class Io>
void keys(Io& io, Piece<Io, CopyRecord>& copy) {
  io.key("direction", copy.direction, kDirections);
  io.key("bytes", copy.bytes);
  io.key("pinned", copy.pinned);
  io.key("process", copy.process);
  io.key("device", copy.device);
  io.key("stream", copy.stream);
}

template <class Io>
void keys(Io& io, Piece<Io, BufferRecord>& buffer) {
  io.key("name", buffer.name);
  io.key("type", buffer.type, kElements);
  io.key("width", buffer.width);
  io.key("count", buffer.count);
  io.key("digest", buffer.digest);
  io.key("changed", buffer.changed);
}

template <class Io>
void keys(Io& io, Piece<Io, PatternTraffic>& part) {
  io.key("pattern", part.pattern.kind, kPatterns);
  io.sparse_key("pattern_lanes", part.pattern.lanes);
  io.sparse_key("pattern_bytes", part.pattern.bytes);
  io.key("requests", part.traffic.requests);
  io.key("lanes", part.traffic.lanes);
  io.key("transactions", part.traffic.transactions);
  io.key("ideal_transactions", part.traffic.ideal_transactions);
  io.sparse_key("lines", part.traffic.lines);
}

template <class Io>
void keys(Io& io, Piece<Io, AccessCounts>& access) {
  io.key("instruction", access.instruction);
  io.key("space", access.space, kSpaces);
  io.key("operation", access.operation, kOperations);
  io.key("lane_bytes", access.lane_bytes);
  io.key("patterns", access.patterns);
}

template <class Io>
void keys(Io& io, Piece<Io, InstructionCounts>& counts) {
  io.key("instruction", counts.instruction);
  io.key("role", counts.role, kRoles);
  io.key("executions", counts.executions);
  io.key("active_lanes", counts.active_lanes);
  io.key("executing_lanes", counts.executing_lanes);
  io.sparse_key("splits", counts.splits);
  io.sparse_key("flops", counts.flops);
}

template <class Io>
void keys(Io& io, Piece<Io, KernelCounts>& counts) {
  io.key("launches", counts.launches);
  io.key("instructions", counts.instructions);
  io.key("accesses", counts.accesses);
}

template <class Io>
void keys(Io& io, Piece<Io, CodeInstruction>& instruction) {
  io.sparse_key("ptx", instruction.ptx);
  io.sparse_key("ptx_line", instruction.ptx_line);
  io.key("file", instruction.file);
  io.sparse_key("line", instruction.line);
  io.sparse_key("in_library", instruction.in_library);
  io.sparse_key("is_call", instruction.is_call);
  io.key("target", instruction.target);
}

template <class Io>
void keys(Io& io, Piece<Io, KernelDetail>& detail) {
  io.key("kernel", detail.kernel);
  io.key("mangled_name", detail.mangled_name);
  keys(io, detail.shape);
  io.key("files", detail.code.files);
  io.key("code", detail.code.instructions);
  io.key("counts", detail.counts);
}

template <class Io>
void keys(Io& io, Piece<Io, SourceLocation>& location) {
  io.sparse_key("file", location.file);
  io.sparse_key("line", location.line);
  io.sparse_key("column", location.column);
}

template <class Io>
void keys(Io& io, Piece<Io, BudgetMiss>& miss) {
  io.key("kernel", miss.kernel);
  io.key("launch", miss.launch);
  io.key("missed_launches", miss.missed_launches);
  io.key("quantity", miss.quantity);
  io.key("value", miss.value);
  keys(io, miss.line);
  io.key("line_value", miss.line_value);
}

template <class Io>
void keys(Io& io, Piece<Io, BudgetResult>& budget) {
  io.key("requirement", budget.requirement);
  io.key("verdict", budget.verdict, kVerdicts);
  io.key("launches", budget.launches);
  io.sparse_key("idle_launches", budget.idle_launches);
  io.sparse_key("sampled_launches", budget.sampled_launches);
  io.key("misses", budget.misses);
  io.sparse_key("obstacle", budget.obstacle);
}

template <class Io>
void keys(Io& io, Piece<Io, ThreadId>& thread) {
  io.key("block", thread.block);
  io.key("thread", thread.thread);
}

template <class Io>
void keys(Io& io, Piece<Io, Diagnostic::Related>& related) {
  keys(io, related.location);
  io.key("text", related.text);
}

template <class Io>
void keys(Io& io, Piece<Io, Diagnostic>& diagnostic) {
  io.fixed_key("kind", diagnostic.kind);
  io.key("cause", diagnostic.cause);
  io.sparse_key("remedy", diagnostic.remedy);
  keys(io, diagnostic.location);
  io.sparse_key("kernel", diagnostic.kernel);
  io.key("thread", diagnostic.thread);
  io.key("count", diagnostic.count);
  io.sparse_key("related", diagnostic.related);
}

/// Makes sure that each index in `detail` can be followed.
void complete(Reader& /*reader*/, const KernelDetail& detail) {
  const KernelCode& code = detail.code;
  const auto is_sound = [&](const CodeInstruction& instruction) {
    return (instruction.line == 0 || instruction.file < code.files.size()) &&
           instruction.target.value_or(0) <= code.instructions.size();
  };
  const auto has_code = [&](const auto& counts) {
    return counts.instruction < code.instructions.size();
  };
  if (!std::ranges::all_of(code.instructions, is_sound) ||
      !std::ranges::all_of(detail.counts.instructions, has_code) ||
      !std::ranges::all_of(detail.counts.accesses, has_code)) {
    throw DamagedJson("has an index that points outside the code of " + detail.kernel);
  }
}

/// "other" repeats the first of "related", but is the fixed key, and so may stand alone.
void complete(Reader& reader, Diagnostic& diagnostic) {
  std::optional<SourceLocation> other;
  reader.key("other", other);
  if (other && diagnostic.related.empty()) {
    diagnostic.related.push_back({.location = *other});
  }
}

/// The counters of each line follow from the detail, and are written for scripts to read.
Json encode_with_lines(const KernelDetail& detail) {
  Json json = Writer::encode(detail);
  Json& lines = json["lines"] = Json::array();
  for (const LineMetrics& line : metrics_by_line(detail)) {
    lines.push_back(Writer::encode(line.location));
    lines.back()["metrics"] = line.metrics;
  }
  return json;
}

/// Appends a member of the profile that is a list. With an element on each line, the file suits
/// grep and diff, and a long list is never held as one tree.
template <class T, class Encode>
void append_list(std::string& text, const char* name, const std::vector<T>& list, Encode encode) {
  text += ",\n\"" + std::string(name) + "\": [";
  for (const T& element : list) {
    text += &element == list.data() ? "\n  " : ",\n  ";
    text += json_line(encode(element));
  }
  text += list.empty() ? "]" : "\n]";
}

}  // namespace

std::string_view name_of(CaveatReason reason) { return kReasons[static_cast<size_t>(reason)]; }

std::string json_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string profile_text(const Profile& profile) {
  const auto encode = [](const auto& piece) { return Json(piece); };
  std::string text = "{\n\"format\": " + std::to_string(kProfileFormat);
  text += ",\n\"source\": " + json_line(kSources[static_cast<size_t>(profile.source)]);
  text += ",\n\"device\": " + json_line(profile.device);
  append_list(text, "launches", profile.launches, encode);
  append_list(text, "findings", profile.findings, encode);
  append_list(text, "failures", profile.failures, encode);
  append_list(text, "budgets", profile.budgets, encode);
  append_list(text, "copies", profile.copies, encode);
  append_list(text, "buffers", profile.buffers, encode);
  append_list(text, "details", profile.details, encode_with_lines);
  text += ",\n\"sources\": " + json_line(profile.sources) + "\n}\n";
  return text;
}

void to_json(Json& json, const Metrics& metrics) {
  constexpr double kLargestWhole = 0x1p63;
  json = Json::object();
  for (const MetricInfo& info : kMetrics) {
    const std::optional<double> value = metrics.get(info.metric);
    if (value && std::isfinite(*value)) {
      const bool whole = *value == std::floor(*value) && std::abs(*value) < kLargestWhole;
      json[std::string(info.name)] = whole ? Json(static_cast<int64_t>(*value)) : Json(*value);
    }
  }
}

void from_json(const Json& json, Metrics& metrics) {
  metrics = {};
  Reader reader(json);
  for (const MetricInfo& info : kMetrics) {
    std::optional<double> value;
    reader.key(std::string(info.name).c_str(), value);
    if (value) {
      metrics.set(info.metric, *value);
    }
  }
}

void to_json(Json& json, const Diagnostic& diagnostic) {
  json = Writer::encode(diagnostic);
  if (!diagnostic.related.empty()) {
    json["other"] = Writer::encode(diagnostic.related.front().location);
  }
}

void from_json(const Json& json, Profile& profile) {
  profile = {};
  Reader reader(json);
  reader.fixed_key("source", profile.source, kSources);
  reader.fixed_key("device", profile.device);
  reader.fixed_key("launches", profile.launches);
  reader.key("findings", profile.findings);
  reader.key("failures", profile.failures);
  reader.key("budgets", profile.budgets);
  reader.key("copies", profile.copies);
  reader.key("buffers", profile.buffers);
  reader.key("details", profile.details);
  reader.key("sources", profile.sources);
}

void to_json(Json& json, const ProfiledDevice& device) { json = Writer::encode(device); }
void to_json(Json& json, const LaunchRecord& launch) { json = Writer::encode(launch); }
void to_json(Json& json, const KernelCounts& counts) { json = Writer::encode(counts); }
void to_json(Json& json, const KernelDetail& detail) { json = Writer::encode(detail); }
void to_json(Json& json, const BudgetResult& budget) { json = Writer::encode(budget); }
void to_json(Json& json, const CopyRecord& copy) { json = Writer::encode(copy); }
void to_json(Json& json, const BufferRecord& buffer) { json = Writer::encode(buffer); }

void from_json(const Json& json, ProfiledDevice& device) { Reader::decode(json, device); }
void from_json(const Json& json, LaunchRecord& launch) { Reader::decode(json, launch); }
void from_json(const Json& json, KernelCounts& counts) { Reader::decode(json, counts); }
void from_json(const Json& json, KernelDetail& detail) { Reader::decode(json, detail); }
void from_json(const Json& json, CopyRecord& copy) { Reader::decode(json, copy); }
void from_json(const Json& json, BufferRecord& buffer) { Reader::decode(json, buffer); }
void from_json(const Json& json, Diagnostic& diagnostic) { Reader::decode(json, diagnostic); }

}  // namespace warpsim
