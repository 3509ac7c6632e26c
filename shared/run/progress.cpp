#include "shared/run/progress.h"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "shared/files.h"
#include "shared/run/folder.h"
#include "shared/run/record_file.h"

namespace warpsim {
namespace {

struct Figures {
  uint64_t blocks;
  uint64_t blocks_done;
  std::chrono::milliseconds elapsed;
};

}  // namespace

std::optional<std::chrono::seconds> LaunchProgress::time_left() const {
  if (blocks_done == 0) {
    return std::nullopt;
  }
  const double pace = std::chrono::duration<double>(elapsed).count() / blocks_done;
  return std::chrono::seconds(std::llround(std::ceil(pace * (blocks - blocks_done))));
}

void save_progress(const std::string& path, const LaunchProgress& progress) {
  const Figures figures{progress.blocks, progress.blocks_done, progress.elapsed};
  write_file(path, record_file::bytes_of(figures) + progress.kernel);
}

std::vector<LaunchProgress> launches_in_progress(const std::string& folder) {
  std::vector<LaunchProgress> launches;
  for (const std::string& path : files_in(folder, run_folder::kProgressSuffix)) {
    // It is gone if its launch has just ended.
    const std::optional<std::string> contents = try_read_file(path);
    std::string_view rest = contents ? *contents : std::string_view();
    if (const std::optional<Figures> figures = record_file::take<Figures>(rest)) {
      launches.push_back(
          {std::string(rest), figures->blocks, figures->blocks_done, figures->elapsed});
    }
  }
  std::sort(launches.begin(), launches.end(),
            [](const LaunchProgress& a, const LaunchProgress& b) { return a.elapsed > b.elapsed; });
  return launches;
}

}  // namespace warpsim
