#include "tools/export/profile.h"

#include <nlohmann/json.hpp>

#include <array>
#include <memory>

#include "shared/profile/json.h"
#include "shared/support/text.h"
#include "tools/advice/advice.h"
#include "tools/advice/copy_time.h"
#include "tools/advice/ranking.h"
#include "tools/summary/kernel_summary.h"
#include "tools/words/advice.h"
#include "tools/words/kernel_facts.h"
#include "tools/words/time.h"

namespace warpsim::exports {
namespace {

using Json = nlohmann::json;
using advice::Problem;

// Scripts rely on these names. They are in the order of their enumerations.
constexpr std::array kProblems = {
    "strided-access",           "misaligned-access", "short-rows",      "sparse-access",
    "scattered-access",         "contended-atomic",  "bank-conflict",   "sparse-phases",
    "serialized-constant-read", "local-memory",      "register-spills", "divergent-branch",
    "divergent-loop",           "early-exit",        "partial-warp",    "low-occupancy"};
constexpr std::array kCopyProblems = {"pageable-memory", "no-prefetch"};
static_assert(kProblems.size() == static_cast<size_t>(Problem::LowOccupancy) + 1);

Json evidence_of(const advice::Advice& advice) {
  if (advice.branch.executions != 0) {
    return {{"executions", advice.branch.executions},
            {"splits", advice.branch.splits},
            {"lanes_inside", advice.branch.lanes_inside},
            {"idle_share", advice.branch.idle_share}};
  }
  const Traffic& traffic = advice.access.traffic;
  if (traffic.requests == 0) {
    return Json::object();
  }
  return {{"requests", traffic.requests},
          {"transactions", traffic.transactions},
          {"ideal_transactions", traffic.ideal_transactions}};
}

Json json_of(const advice::Advice& advice, const summary::KernelSummary& summary) {
  words::AdviceText text = words::text_of(advice, summary);
  const std::string_view mark = words::mark_of(summary, Metric::WarpInstructions);
  if (const size_t at = text.pattern.find(mark); at != std::string::npos) {
    text.pattern.erase(at, mark.size());
  }
  const auto& [grid, block, shared_bytes] = summary.shape;
  Json json = {{"problem", kProblems[static_cast<size_t>(advice.problem)]},
               {"kernel", summary.kernel},
               {"grid", {grid.x, grid.y, grid.z}},
               {"block", {block.x, block.y, block.z}},
               {"evidence", evidence_of(advice)},
               {"cause", capitalized(text.pattern)},
               {"remedy", text.remedy},
               {"lesson", words::lesson_for(advice)}};
  if (!summary.variant.empty()) {
    json["variant"] = summary.variant;
  }
  if (advice.location.known()) {
    json.update({{"file", advice.location.file}, {"line", advice.location.line}});
  }
  if (advice.saving_ns) {
    json["saving_ns"] = *advice.saving_ns;
  }
  return json;
}

Json advice_json(const Profile& profile) {
  Json list = Json::array();
  const std::vector<advice::AdvisedKernel> kernels = advice::advised_kernels(profile);
  for (const advice::AdvisedKernel* kernel : advice::by_rank(kernels)) {
    for (const advice::Advice& advice : kernel->advice) {
      list.push_back(json_of(advice, kernel->summary));
    }
  }
  const advice::CopyTime copies = advice::copy_time_of(profile).value_or(advice::CopyTime{});
  for (const advice::CopyAdvice& advice : copies.advice) {
    list.push_back({{"problem", kCopyProblems[static_cast<size_t>(advice.problem)]},
                    {"saving_ns", advice.saving_ns},
                    {"remedy", words::remedy_of(advice, profile)},
                    {"lesson", "transfers"}});
  }
  return list;
}

}  // namespace

TextSource profile_json(const Profile& profile) {
  return [&profile, list = std::make_shared<Json>(advice_json(profile))](const TextSink& sink) {
    write_profile(profile, sink, list.get());
  };
}

}  // namespace warpsim::exports
