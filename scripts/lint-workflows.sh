#!/usr/bin/env bash
# lint-workflows.sh BUILD runs actionlint on the GitHub workflows. Debian does not package it, so
# unless it is on PATH, micromamba installs it in the build folder.
set -euo pipefail

PATH=$PATH:$1/actionlint/bin
if ! command -v actionlint >/dev/null; then
  if ! command -v micromamba >/dev/null; then
    echo "lint: the workflows were NOT checked. Install actionlint, or micromamba to fetch it." >&2
    exit
  fi
  micromamba create --yes --quiet --prefix "$(realpath "$1")/actionlint" -c conda-forge actionlint
fi
actionlint .github/workflows/*.yml examples/workflows/*.yml
