#!/usr/bin/env bash
# nested-ninja.sh NINJA TARGET... runs ninja with the -j and -l of the ninja that started it. Before
# version 1.13 ninja has no job server, and only its command line tells what it was given.
set -euo pipefail

limits=()
take_limits() {
  local option
  while ((OPTIND <= $#)); do
    if ! getopts ':C:d:f:j:k:l:t:w:' option; then
      OPTIND=$((OPTIND + 1)) # a target, after which options go on
    elif [[ $option == [jl] ]]; then
      limits+=("-$option$OPTARG")
    fi
  done
}

for ((process = PPID; process > 0; )); do
  mapfile -d '' words <"/proc/$process/cmdline"
  if [[ ${words[0]##*/} == @(ninja*|"${1##*/}") ]]; then
    # A long option would pass for a row of short ones.
    take_limits "${words[@]/#--*/long}"
    break
  fi
  process=$(sed -n 's/^PPid:\s*//p' "/proc/$process/status")
done
exec "$1" "${limits[@]}" "${@:2}"
