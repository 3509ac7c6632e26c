#include "tools/analysis/waivers.h"

#include <algorithm>
#include <sstream>

namespace warpsim::analysis {
namespace {

bool comment_waives(const Profile& profile, const SourceLocation& place, DiagnosticKind kind) {
  const auto source = profile.sources.find(place.file);
  if (source == profile.sources.end()) {
    return false;
  }
  std::istringstream lines(source->second);
  std::string line;
  for (uint32_t number = 0; number < place.line; ++number) {
    std::getline(lines, line);
  }
  const size_t mark = line.find(kWaiverMark);
  if (mark == std::string::npos) {
    return false;
  }
  std::ranges::replace_if(
      line, [](char letter) { return letter == ',' || letter == ':'; }, ' ');
  std::istringstream words(line.substr(mark + kWaiverMark.size()));
  std::set<DiagnosticKind> kinds;
  for (std::string word; words >> word && diagnostic_kind_named(word);) {
    kinds.insert(*diagnostic_kind_named(word));
  }
  return kinds.empty() || kinds.contains(kind);
}

bool is_waived(const Profile& profile, const FindingFilter& filter, const SourceLocation& place,
               DiagnosticKind kind) {
  const auto names_it = [&](const SourceLocation& waived) {
    return waived.line == place.line && ("/" + place.file).ends_with("/" + waived.file);
  };
  return std::ranges::any_of(filter.waived_lines, names_it) || comment_waives(profile, place, kind);
}

}  // namespace

size_t filter_findings(Profile& profile, const FindingFilter& filter) {
  return std::erase_if(profile.findings, [&](const Diagnostic& finding) {
    const DiagnosticKind kind = finding.kind;
    const auto waived = [&](const SourceLocation& place) {
      return is_waived(profile, filter, place, kind);
    };
    // A deadlock has ended the run, so it cannot go unsaid.
    return !finding.is_note() && kind != DiagnosticKind::Deadlock &&
           (filter.ignored.contains(kind) ||
            (!filter.only.empty() && !filter.only.contains(kind)) || waived(finding.location) ||
            std::ranges::any_of(finding.related, waived, &Diagnostic::Related::location));
  });
}

}  // namespace warpsim::analysis
