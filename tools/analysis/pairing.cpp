#include "tools/analysis/pairing.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string_view>

#include "tools/import/kernel_name.h"

namespace warpsim::analysis {
namespace {

using Launches = std::span<const LaunchRecord>;
/// For each left launch, its right one.
using Partners = std::vector<std::optional<size_t>>;

/// Remembers its answers, as a run has few names and many launches.
class Matcher {
 public:
  /// Dynamic shared memory is left out, since most exports do not give it.
  bool operator()(const LaunchRecord& left, const LaunchRecord& right) {
    if (left.shape.grid != right.shape.grid || left.shape.block != right.shape.block) {
      return false;
    }
    const auto [answer, is_new] = answers_.try_emplace({left.kernel, right.kernel});
    if (is_new) {
      answer->second = import::same_kernel(left.kernel, right.kernel);
    }
    return answer->second;
  }

 private:
  std::map<std::pair<std::string_view, std::string_view>, bool> answers_;
};

/// Pairs all of the shorter side, or nothing.
bool pair_excerpt(Launches left, Launches right, Matcher& fits, Partners& partners) {
  const bool left_is_whole = left.size() > right.size();
  const Launches whole = left_is_whole ? left : right;
  const Launches excerpt = left_is_whole ? right : left;
  const auto found =
      std::search(whole.begin(), whole.end(), excerpt.begin(), excerpt.end(), std::ref(fits));
  if (found == whole.end()) {
    return false;
  }
  const auto offset = static_cast<size_t>(found - whole.begin());
  for (size_t index = 0; index < excerpt.size(); ++index) {
    partners[left_is_whole ? offset + index : index] = left_is_whole ? index : offset + index;
  }
  return true;
}

void pair_in_order(Launches left, Launches right, Matcher& fits, Partners& partners) {
  using Name = std::pair<std::string_view, std::string_view>;
  std::map<std::pair<Dim3, Dim3>, std::map<Name, std::deque<size_t>>> waiting;
  for (size_t index = 0; index < right.size(); ++index) {
    const LaunchRecord& launch = right[index];
    waiting[{launch.shape.grid, launch.shape.block}][{launch.kernel, launch.mangled_name}]
        .push_back(index);
  }
  // Overloads share a readable name, so those that are spelled alike in full get the first pick.
  for (const bool strict : {true, false}) {
    for (size_t index = 0; index < left.size(); ++index) {
      const LaunchRecord& launch = left[index];
      std::deque<size_t>* earliest = nullptr;
      for (auto& [name, queue] : waiting[{launch.shape.grid, launch.shape.block}]) {
        if (!queue.empty() && (earliest == nullptr || queue.front() < earliest->front()) &&
            (strict ? name == Name(launch.kernel, launch.mangled_name)
                    : fits(launch, right[queue.front()]))) {
          earliest = &queue;
        }
      }
      if (earliest != nullptr && !partners[index]) {
        partners[index] = earliest->front();
        earliest->pop_front();
      }
    }
  }
}

}  // namespace

Pairing pair_launches(Launches left, Launches right) {
  Matcher fits;
  Partners partners(left.size());
  if (left.size() == right.size() || !pair_excerpt(left, right, fits, partners)) {
    pair_in_order(left, right, fits, partners);
  }

  Pairing pairing;
  std::vector<bool> taken(right.size());
  for (size_t index = 0; index < left.size(); ++index) {
    if (const std::optional<size_t> partner = partners[index]) {
      pairing.pairs.emplace_back(index, *partner);
      taken[*partner] = true;
    } else {
      pairing.only_left.push_back(index);
    }
  }
  for (size_t index = 0; index < right.size(); ++index) {
    if (!taken[index]) {
      pairing.only_right.push_back(index);
    }
  }
  return pairing;
}

}  // namespace warpsim::analysis
