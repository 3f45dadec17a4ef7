#!/usr/bin/env bash
# `make run`: checks the reference runtime, then shows refrace at work on a real library.
set -euo pipefail
refrace=$1

for target in runtime-lockfree runtime-spinlock; do
  printf '\n$ refrace check %s --time 10\n' "$target"
  "$refrace" check "$target" --time 10 --corpus corpus/general corpus/runtime/objects
done

printf '\n$ refrace check std-atomic-shared-ptr --time 10\n'
status=0
"$refrace" check std-atomic-shared-ptr --time 10 || status=$?
# Another version of libstdc++ may be rid of the bug.
if ((status == 0)) && [[ $(g++ -dumpfullversion) != 12.2.* ]]; then exit; fi
if ((status != 1)); then
  echo "refrace should have found the race in libstdc++: see docs/findings.md" >&2
  exit 1
fi

newest=
for file in refrace-out/std-atomic-shared-ptr/*.ops; do
  [[ -n $newest && $newest -nt $file ]] || newest=$file
done
printf '\n$ refrace replay %s\n' "$newest"
status=0
"$refrace" replay "$newest" || status=$?
((status == 1))
