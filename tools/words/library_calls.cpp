#include "tools/words/library_calls.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <string_view>

#include "shared/support/text.h"
#include "tools/words/words.h"

namespace warpsim::words {
namespace {

constexpr size_t kMostLines = 12;

struct Sum {
  std::string_view name;
  uint64_t calls = 0;
  double duration_ns = 0;
  uint64_t flops = 0;
  uint64_t read_bytes = 0;
  uint64_t written_bytes = 0;

  void add(const LibraryCallRecord& call) {
    name = call.name;
    ++calls;
    duration_ns += static_cast<double>(call.time.value_or(TimeSpan{}).duration_ns);
    flops += call.flops;
    read_bytes += call.read_bytes;
    written_bytes += call.written_bytes;
  }

  std::string calls_and_time() const {
    return counted(calls, "call") +
           (duration_ns > 0 ? fmt::format(", {}{}", kEstimateMark, duration(duration_ns)) : "");
  }
};

std::string line_of(const Sum& sum) {
  return fmt::format("{}: {}, {}{} read, {} written", sum.name, sum.calls_and_time(),
                     sum.flops == 0 ? "" : counted(sum.flops, "operation") + ", ",
                     byte_size(sum.read_bytes), byte_size(sum.written_bytes));
}

}  // namespace

LibraryCallsText library_calls_text(const Profile& profile) {
  if (profile.library_calls.empty()) {
    return {};
  }
  Sum all;
  std::map<std::string_view, Sum> by_name;
  for (const LibraryCallRecord& call : profile.library_calls) {
    all.add(call);
    by_name[call.name].add(call);
  }
  std::vector<Sum> sums;
  sums.reserve(by_name.size());
  for (const auto& [name, sum] : by_name) {
    sums.push_back(sum);
  }
  std::ranges::stable_sort(sums, std::greater(), &Sum::duration_ns);

  LibraryCallsText text{
      fmt::format("{}. The CPU computed them, so they have no counters{}.", all.calls_and_time(),
                  all.duration_ns > 0 ? ", and their time is a rough estimate from their "
                                        "operations and bytes"
                                      : "")};
  for (size_t index = 0; index < std::min(sums.size(), kMostLines); ++index) {
    text.lines.push_back(line_of(sums[index]));
  }
  if (sums.size() > kMostLines) {
    text.lines.push_back(fmt::format("And {}.", counted(sums.size() - kMostLines, "other name")));
  }
  return text;
}

}  // namespace warpsim::words
