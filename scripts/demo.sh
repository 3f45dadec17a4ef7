#!/usr/bin/env bash
# `make run`: checks the reference runtime, then shows refrace at work on a real library.
set -euo pipefail
refrace=$1

for target in runtime-lockfree runtime-spinlock; do
  printf '\n$ refrace check %s --time 10\n' "$target"
  "$refrace" check "$target" --time 10 --corpus corpus/general corpus/runtime/objects
done

# Whether this library has a bug is its own affair, so a finding here is no failure.
printf '\n$ refrace check std-atomic-shared-ptr --time 10\n'
"$refrace" check std-atomic-shared-ptr --time 10 || (($? == 1))
