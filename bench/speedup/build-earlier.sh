#!/bin/sh
# build-earlier.sh FOLDER JOBS: builds the command as it was before the search was tuned for speed,
# as FOLDER/build/bin/refrace, from its sources in FOLDER/source.
set -eu
folder=$1 jobs=$2
clang=${CLANG:-19}
revision=f4c06e2
# The next one has the same faults of the same runtime behind switches, so that they share a build.
switched=2a082f8

unpack() {
  git archive --output "$folder/source.tar" "$@"
  tar -x -f "$folder/source.tar" -C "$folder/unpacking"
  rm "$folder/source.tar"
}

if [ ! -d "$folder/source" ]; then
  mkdir -p "$folder/unpacking"
  unpack "$revision"
  unpack "$switched" targets/faults/runtime.json targets/faults/switch.hpp
  mv "$folder/unpacking" "$folder/source"
fi
cmake -S "$folder/source" -B "$folder/build" -G Ninja -DCMAKE_C_COMPILER="clang-$clang" \
  -DCMAKE_CXX_COMPILER="clang++-$clang" -DCMAKE_BUILD_TYPE=Release --log-level=WARNING
cmake --build "$folder/build" -j "$jobs" --target refrace
