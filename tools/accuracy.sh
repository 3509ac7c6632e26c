#!/bin/bash
# Rewrites the tables of docs/accuracy.md: every reference program, simulated, against the profile
# that a real GPU gave for it. It needs no GPU.
#
# Usage: tools/accuracy.sh [WARPSIM [FOLDER]]    FOLDER holds CARD/PROGRAM.json
set -euo pipefail
root=$(dirname "$(readlink -f "$0")")/..
page=$root/docs/accuracy.md
warpsim=${1:-$root/build/bin/warpsim}
folder=${2:-$root/tests/hardware}
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

for profile in "$folder"/*/*.json; do
  program=$(basename "$profile" .json)
  card=$(basename "$(dirname "$profile")")
  status=0
  "$warpsim" compare "$root/tests/hardware/programs/$program.cu" --against "$profile" \
    --csv "$scratch/$program on $card.csv" >"$scratch/log" 2>&1 || status=$?
  if ((status > 1)); then
    cat "$scratch/log" >&2
    exit "$status"
  fi
done

# A kernel's name may hold commas, so the columns after it are counted from the end.
cd "$scratch"
awk -F, '
  FNR == 1 { run = substr(FILENAME, 3); sub(/\.csv$/, "", run); runs[++run_count] = run; next }
  $(NF - 1) == "one-sided" || $(NF - 1) == "unpaired" { next }
  {
    metric = $(NF - 6); class = $(NF - 5); ours = $(NF - 4); theirs = $(NF - 3)
    verdict = $(NF - 1); reason = $NF
    kernel = $3
    for (i = 4; i <= NF - 9; ++i) kernel = kernel "," $i
    gsub(/"/, "", kernel)
    if (!seen[run, $1]++) ++launches[run]
    if (class == "exact") {
      ++values[run]
      ++verdicts[run, verdict]
    }
    if ((class == "exact" || reason != "") && verdict != "equal") {
      why = reason != "" ? reason : verdict == "mismatch" ? "**mismatch**" : "within 2%"
      misses = misses sprintf("| %s | `%s` | `%s` | %s | %s | %s |\n", run, kernel, metric, ours,
                              theirs, why)
    }
    if (class != "exact" && reason == "" && ours + theirs > 0) {
      if (!loose[metric]++) metrics[++metric_count] = metric
      off = ours > theirs ? ours - theirs : theirs - ours
      if (off <= 0.05 * theirs) ++near[metric]
      if (off <= 0.25 * theirs) ++fair[metric]
    }
  }
  END {
    print "## Exact counts\n\n| program | launches | values | equal | within 2% | mismatches |"
    print "| --- | ---: | ---: | ---: | ---: | ---: |"
    for (i = 1; i <= run_count; ++i) {
      run = runs[i]
      printf "| %s | %d | %d | %d | %d | %d |\n", run, launches[run], values[run],
             verdicts[run, "equal"], verdicts[run, "within-tolerance"], verdicts[run, "mismatch"]
    }
    print "\n## Misses\n\n| program | kernel | metric | simulated | measured | why |"
    print "| --- | --- | --- | ---: | ---: | --- |\n" misses
    print "## PTX-level counts and estimates\n"
    print "| metric | launches where it is not 0 | within 5% | within 25% |"
    print "| --- | ---: | ---: | ---: |"
    for (i = 1; i <= metric_count; ++i) {
      metric = metrics[i]
      printf "| `%s` | %d | %d | %d |\n", metric, loose[metric], near[metric], fair[metric]
    }
  }' ./*.csv >tables

sed '/^## Exact counts/,$d' "$page" >introduction
cat introduction tables >"$page"
