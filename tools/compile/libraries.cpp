#include "tools/compile/libraries.h"

#include <string>

#include "shared/records/folder.h"

namespace warpsim::compile {

namespace fs = std::filesystem;

fs::path own_libraries_folder() {
  std::error_code missing;
  const fs::path here = fs::read_symlink("/proc/self/exe", missing).parent_path();
  return (fs::exists(here / "old") ? here : here / WARPSIM_LIBRARY_FOLDER).lexically_normal();
}

void offer_own_libraries(Command& command) {
  const fs::path own = own_libraries_folder() / run_folder::kVendorFolder;
  if (!fs::exists(own)) {
    return;
  }
  constexpr const char* kVariable = "LIBRARY_PATH";
  const std::string others = environment_variable(kVariable);
  command.environment[kVariable] = (others.empty() ? "" : others + ":") + own.string();
}

}  // namespace warpsim::compile
