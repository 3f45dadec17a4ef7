#!/usr/bin/env bash
# The reference runtime's fuzzers, for ClusterFuzzLite and OSS-Fuzz. See docs/hosted.md.
set -euo pipefail
cd "$SRC/refrace"

for variant in LockFree Spinlock; do
  common=("-DREFRACE_VARIANT=$variant" -Iruntime/include)
  fuzz/standalone/build-fuzzer.sh "runtime-${variant,,}" corpus/runtime/objects -- \
    "${common[@]}" -Iruntime/{include/refrace/objc,objc} targets/runtime/adapters/runtime.cpp \
    runtime/src/*.cpp
  fuzz/standalone/build-fuzzer.sh "arc-${variant,,}" corpus/runtime/shared -- \
    "${common[@]}" targets/runtime/adapters/arc.cpp runtime/src/{fatal,spin_lock}.cpp
done
