#include "tools/calibrate/probes.h"

namespace warpsim::calibrate {

void unpack_probes(const TemporaryFolder& folder) {
  static constexpr std::pair<std::string_view, std::string_view> kFiles[] = {
#include "probes.inc"
  };
  for (const auto& [name, text] : kFiles) {
    write_file(folder.file(name), text);
  }
}

}  // namespace warpsim::calibrate
