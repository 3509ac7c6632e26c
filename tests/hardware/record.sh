#!/usr/bin/env bash
# Records the reference programs' profiles again, on this machine's GPU.
#
# Usage: tests/hardware/record.sh CARD [WARPSIM]    CARD is the GPU's preset, such as h100
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
card=${1:?Name the preset of this GPU, such as h100.}
warpsim=${2:-$here/../../build/bin/warpsim}
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

for source in "$here"/programs/*.cu; do
  program=$(basename "$source" .cu)
  echo "$program" >&2
  if ! "$warpsim" measure --caches cold --json "$scratch/$program.json" "$source" \
    >/dev/null 2>"$scratch/log"; then
    cat "$scratch/log" >&2
    exit 1
  fi
  if ! grep -qi "^\"device\".*$card" "$scratch/$program.json"; then
    echo "This GPU is no $card." >&2
    exit 1
  fi
done
mkdir -p "$here/$card"
mv "$scratch"/*.json "$here/$card/"
