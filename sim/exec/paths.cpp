#include "sim/exec/paths.h"

namespace warpsim::exec {
namespace {

bool runs_before(const Path& a, const Path& b) {
  return a.frame->depth != b.frame->depth ? a.frame->depth > b.frame->depth : a.pc < b.pc;
}

}  // namespace

void ReadyPaths::insert(Path path) {
  auto place = paths_.end();
  while (place != paths_.begin() && !runs_before(path, *(place - 1))) {
    --place;
    if (place->pc == path.pc && place->frame == path.frame) {
      place->lanes |= path.lanes;
      return;
    }
  }
  paths_.insert(place, path);
}

}  // namespace warpsim::exec
