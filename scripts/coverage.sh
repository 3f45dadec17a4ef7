#!/usr/bin/env bash
# Measures how many of runtime/'s lines fuzzing reaches from an empty corpus.
#
#   CLANG=MAJOR_VERSION scripts/coverage.sh REFRACE FOLDER [EXECUTIONS]
#
# Lists the lines that it did not. Fails below 95%, or on any finding.
set -euo pipefail

if (($# < 2)); then
  echo "usage: $0 REFRACE FOLDER [EXECUTIONS]" >&2
  exit 2
fi
: "${CLANG:?is the major version of the clang that built refrace}"
refrace=$1
mkdir -p "$2"
out=$(realpath "$2")
executions=${3:-60000}
root=$(realpath "$(dirname "$0")/..")
instrument=(-fprofile-instr-generate -fcoverage-mapping)

# Adds the lines of a binary, with their counts in the given raw profiles, to lines.info.
add_lines() {
  local binary=$1
  shift
  "llvm-profdata-$CLANG" merge -sparse "$@" -o "$out/merged.profdata"
  "llvm-cov-$CLANG" export -format=lcov -skip-functions -instr-profile "$out/merged.profdata" \
    "$binary" >>"$out/lines.info"
}

: >"$out/lines.info"
: >"$out/empty.proftext"
"clang++-$CLANG" -std=c++20 "${instrument[@]}" -I"$root/runtime/include" \
  -c "$root/targets/runtime/tests/every_member.cpp" -o "$out/every_member.o"
add_lines "$out/every_member.o" "$out/empty.proftext"

for target in runtime-lockfree runtime-spinlock arc-lockfree arc-spinlock rc; do
  # A cache of its own holds just the one worker. Under ThreadSanitizer the counters would race.
  work=$out/$target
  rm -rf "$work"
  REFRACE_CACHE=$work/cache LLVM_PROFILE_FILE=$work/%p.profraw \
    "$refrace" check "$target" --profile memory --seed 1 --jobs 1 --executions "$executions" \
    --time 1h --out "$out/findings" -- "${instrument[@]}"
  add_lines "$(find "$work/cache" -type f -name worker)" "$work"/*.profraw
done

# Each line counts once, and is reached if any instantiation in any target ran it.
awk -F '[:,]' '
  $1 == "SF" {
    file = substr($0, 4)
    if (!sub(/.*\/runtime\/(include\/refrace\/runtime|src|objc)\//, "", file)) file = ""
  }
  $1 == "DA" && file != "" { hits[file ":" $2] += $3 }
  END {
    for (line in hits) {
      ++lines
      if (hits[line] > 0) ++reached; else print "not reached: " line | "sort -V"
    }
    close("sort -V")
    printf "runtime/: %d of %d lines, %.1f%%\n", reached, lines, 100 * reached / lines
    exit 100 * reached < 95 * lines
  }' "$out/lines.info"
