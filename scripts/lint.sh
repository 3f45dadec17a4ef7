#!/usr/bin/env bash
# lint.sh BUILD JOBS checks the format of all code, and runs clang-tidy, shellcheck and actionlint.
# lint.sh --fix only formats it.
set -euo pipefail

code() { git ls-files -z -- '*.c' '*.cpp' '*.h' '*.hpp' '*.m' '*.mm'; }

if [[ $1 == --fix ]]; then
  code | xargs -0 clang-format-19 -i
  exit
fi
code | xargs -0 clang-format-19 --dry-run --Werror
git ls-files -z -- '*.sh' .ci/run | xargs -0 shellcheck
scripts/lint-workflows.sh "$1"
git ls-files -z -- '*.c' '*.cpp' | xargs -0 -n 1 -P "$2" clang-tidy-19 -p "$1" --quiet 2>&1 |
  { grep -v ' generated\.$' || true; }
echo "lint: clean"
