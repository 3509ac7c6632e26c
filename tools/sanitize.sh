#!/usr/bin/env bash
# Runs the unit tests under AddressSanitizer and UndefinedBehaviorSanitizer, and the threaded ones
# under ThreadSanitizer. Clang builds them, so this also keeps the code fit for that compiler.
#
#   tools/sanitize.sh [CMAKE_OPTION...]

# shellcheck source=tools/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

# test_under FOLDER SANITIZERS LABEL [CMAKE_OPTION...]
test_under() {
  local BUILD_DIR=$ROOT/$1
  say "The $3 tests, with -fsanitize=$2"
  configure_sanitized "$2" "${@:4}"
  build "$3_tests"
  run_tests --label-regex "$3"
}

set_up
set_up_clang
test_under build-address address,undefined unit "$@"
test_under build-thread thread threaded "$@"
