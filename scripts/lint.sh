#!/usr/bin/env bash
# lint.sh BUILD JOBS checks the format of all code, and runs shellcheck, actionlint and clang-tidy,
# which gives the compiler's warnings too. lint.sh --fix only formats it.
set -euo pipefail

code() { git ls-files -z -- '*.c' '*.cc' '*.cpp' '*.h' '*.hpp' '*.m' '*.mm'; }

if [[ $1 == --fix ]]; then
  code | xargs -0 clang-format-19 -i
  exit
fi
build=$1
jobs=$2

code | xargs -0 clang-format-19 --dry-run --Werror
git ls-files -z -- '*.sh' '*.sh.in' .ci/run | xargs -0 shellcheck
scripts/lint-workflows.sh "$build"

# Each file is read by itself, since a layer that is compiled as one hides missing includes and
# unused constants. That is quick because lint_scope keeps clang-tidy out of library headers, and it
# loads the large ones precompiled, which only a clang of its own version can do for it.
cmake -S . -B "$build/lint" -G Ninja -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 \
  -DCMAKE_BUILD_TYPE=Release -DREFRACE_EXTENDED_TESTS=ON -DREFRACE_UNITY=OFF --log-level=WARNING
cmake --build "$build/lint" -j "$jobs" --target refrace_precompiled refrace_lint_scope
git ls-files -z -- '*.c' '*.cpp' '*.m' '*.mm' |
  xargs -0 -n 1 -P "$jobs" clang-tidy-22 -p "$build/lint" --quiet \
    --load="$build/lint/lint-scope.so" 2>&1 |
  { grep -v ' generated\.$' || true; }
echo "lint: clean"
