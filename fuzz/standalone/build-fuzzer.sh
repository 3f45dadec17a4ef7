#!/usr/bin/env bash
# Builds one plain libFuzzer binary, for a ClusterFuzzLite or OSS-Fuzz build.sh to call. See
# docs/hosted.md.
set -euo pipefail

usage() {
  echo "usage: build-fuzzer.sh NAME [SEED_FOLDER...] -- ADAPTER.cpp [COMPILER_ARGUMENT...]"
  echo "NAME is the adapter's name, and has only letters, digits, - and _."
  echo "example: build-fuzzer.sh my-ptr seeds -- adapter.cpp -Iinclude src/ptr.cpp"
}
[[ ${1-} == --help ]] && usage && exit
[[ ${1-} =~ ^[A-Za-z0-9_][A-Za-z0-9_-]*$ ]] || { usage >&2 && exit 2; }
: "${CXX:?}" "${CXXFLAGS?}" "${LIB_FUZZING_ENGINE:?}" "${OUT:?}" "${WORK:?}"

# The checkout, or share/refrace of an installation.
root=$(cd "$(dirname "$(realpath "$0")")/../.." && pwd)
name=$1
seed_folders=("$root/corpus/general")
while shift && (($# > 0)) && [[ $1 != -- ]]; do
  seed_folders+=("$1")
done
(($# > 1)) || { usage >&2 && exit 2; }
shift

# CMake would record its folders by way of any symlink in $PWD, and refuse them by another way.
cd -P .
# The engine takes none of CXXFLAGS: a sanitizer or a coverage counter must see only the target.
engine=$WORK/refrace-engine
cmake -S "$root/fuzz/standalone" -B "$engine" -G Ninja --log-level=WARNING \
  -DCMAKE_CXX_FLAGS="-O2 -DNDEBUG -w"
cmake --build "$engine"

read -ra flags <<<"$CXXFLAGS"
mapfile -t -O "${#flags[@]}" flags <"$engine/flags.txt"
flags+=(-std=c++20 -Qunused-arguments "-fno-sanitize-coverage=stack-depth,trace-cmp"
  -fsanitize-address-use-after-return=never "-I$root/harness/api")
# The compiler may lack LLVM's headers, or have been built to load no plugin.
pass=-fpass-plugin=$engine/pass.so
if { cmake --build "$engine" --target refrace_pass &&
  "$CXX" "$pass" -xc++ -c /dev/null -o "$engine/empty.o"; } >"$engine/pass.log" 2>&1; then
  profile=full
  flags+=("$pass")
else
  echo "$CXX cannot build or load refrace's pass (see $engine/pass.log), so $name will not see" \
    "data races, assembly, volatile or spurious failures of compare-exchange." >&2
  profile=memory
  flags+=(-Xclang=-fsanitize=thread -mllvm=-tsan-instrument-memory-accesses=0
    -mllvm=-tsan-instrument-func-entry-exit=0 -mllvm=-tsan-instrument-memintrinsics=0
    -include "$root/harness/api/refrace/detail/memory_profile.h")
fi
read -ra libfuzzer <<<"$LIB_FUZZING_ENGINE"
"$CXX" "${flags[@]}" "$engine/standalone.o" "$@" -x none "${libfuzzer[@]}" -pthread -rdynamic \
  -o "$OUT/$name"

# A seed that fails is saved as it is, so each gets the lines that `refrace replay` will need.
seeds=$WORK/$name-seeds
rm -rf "$seeds" "$OUT/${name}_seed_corpus.zip"
mkdir -p "$seeds"
count=0
find "${seed_folders[@]}" -name '*.ops' -print0 | sort -z | while read -rd '' seed; do
  count=$((count + 1))
  sed -E -e '/^\s*schedule\s*:/I,$d' -e '/^\s*(target|flags|profile|finding|seed)\s+[^=]/Id' \
    -e "/^[^#]*refrace\s+[0-9]/Ia target $name\nprofile $profile\nseed $count" "$seed" \
    >"$seeds/$count.ops"
done
zip -qjr "$OUT/${name}_seed_corpus.zip" "$seeds"
printf '[libfuzzer]\nmax_len = 16384\n' >"$OUT/$name.options"
