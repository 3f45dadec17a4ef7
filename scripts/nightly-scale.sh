#!/bin/bash
# Measures how a campaign's overheads grow from 10,000 to 100,000 corpus entries, in processor time.
# Usage: nightly-scale.sh REFRACE WORK_FOLDER
set -euo pipefail
refrace=$(realpath "$1")
rm -rf "$2"
mkdir -p "$2"
cd "$2"
target=std-shared-ptr
night=("$refrace" nightly "$target" --executions 1 --jobs 1 --seed 1 --no-bench)

# Distinct programs that all have a `read`, under names that `report` will replace.
add_entries() {
  mkdir -p "$1/corpus/$target"
  awk -v dir="$1/corpus/$target" -v first="$2" -v count="$3" 'BEGIN {
    for (i = first; i < first + count; ++i) {
      file = dir "/entry-" i ".ops"
      printf "refrace 1\nseed %d\nsetup:\n  a = make\n  b = clone a\n  read b\n", i >file
      close(file)
    }
  }'
}

# Prints the processor seconds of a command and all that it starts.
seconds() {
  local TIMEFORMAT='%U %S'
  { time "$@" >log 2>&1; } 2>&1 | awk '{ print $1 + $2 }'
}

declare -A took
for size in 10000 100000; do
  for shard in 1 2; do
    "${night[@]}" --dir raw --shard "$shard/2" >log 2>&1
    add_entries raw $((shard * size)) $((size / 2))
    "$refrace" report raw --out "shard-$shard" >log
    rm -r raw
  done
  took[merge, $size]=$(seconds "$refrace" report shard-1 shard-2 --out all)
  took[report, $size]=$(seconds "$refrace" report all --out all)
  # The entries are read, checked and handed to the workers, and none can be run.
  took[start-up, $size]=$(seconds "${night[@]}" --dir all --without read)
  took[minimise, $size]=$(seconds "${night[@]}" --dir all)
  rm -r shard-1 shard-2 all
done

printf '%-10s %10s %10s %7s\n' "" 10,000 100,000 ratio
for step in start-up merge report minimise; do
  awk -v step="$step" -v small="${took[$step, 10000]}" -v large="${took[$step, 100000]}" \
    'BEGIN { printf "%-10s %9.2fs %9.2fs %7.1f\n", step, small, large, large / small }'
done
