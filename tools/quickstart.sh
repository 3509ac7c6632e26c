#!/usr/bin/env bash
# From a fresh clone to a report: installs what is missing, builds warpsim and runs an example.
#
#   tools/quickstart.sh [CMAKE_OPTION...]

# shellcheck source=tools/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

set_up
say "Building build/bin/warpsim. The first time takes a few minutes."
configure "$@"
build warpsim

cd "$ROOT"
say "build/bin/warpsim run examples/brighten.cu"
build/bin/warpsim run examples/brighten.cu
say "Open examples/brighten.cu to see why the two kernels differ, or run a .cu file of your own."
