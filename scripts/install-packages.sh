#!/usr/bin/env bash
# Installs the missing Debian 12 packages of the given groups: build, bench, optional, format, lint.
# On any other system it says what they are, if it looks as if they are needed. CLANG is the major
# version of clang.
set -euo pipefail

clang=${CLANG:-19}
build=(binutils "clang-$clang" cmake g++ git libbenchmark-dev libboost-context1.81-dev
  libboost-thread1.81-dev libboost1.81-dev "libclang-$clang-dev" "libclang-rt-$clang-dev"
  libcli11-dev libfmt-dev libgmock-dev libgtest-dev libpugixml-dev libutfcpp-dev "lld-$clang"
  "llvm-$clang" "llvm-$clang-dev" ninja-build nlohmann-json3-dev valgrind)
optional=(ccache chromium cmark-gfm gdb "libc++-$clang-dev" "libc++abi-$clang-dev" libck-dev
  libconcurrentqueue-dev libcuckoo-dev libreaderwriterqueue-dev libtbb-dev liburcu-dev
  libxenium-dev libxml2-utils libyaml-cpp-dev qt6-base-dev strace unzip zip)
bench=(libglib2.0-dev libobjc-12-dev pkgconf relacy-dev)
# A rustc from rustup serves as well as Debian's.
command -v rustc >/dev/null || bench+=(rustc)
format=(clang-format-19 git)
lint=(clang-22 clang-tidy-22 libclang-22-dev libclang-rt-22-dev llvm-22-dev shellcheck)

wanted=()
for group in "$@"; do
  case $group in
    build) wanted+=("${build[@]}") ;;
    bench) wanted+=("${bench[@]}") ;;
    optional) wanted+=("${optional[@]}" "${bench[@]}") ;;
    format) wanted+=("${format[@]}") ;;
    lint) wanted+=("${lint[@]}" "${format[@]}") ;;
    *) echo "unknown group of packages: $group" >&2 && exit 2 ;;
  esac
done

if ! grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release; then
  for tool in "clang++-$clang" cmake ninja "ld.lld-$clang"; do
    command -v "$tool" >/dev/null && continue
    echo "$tool is missing, and this is not Debian 12. Install your system's equivalents of:" >&2
    printf '  %s\n' "${wanted[@]}" >&2
    exit 1
  done
  exit 0
fi

missing=()
for package in "${wanted[@]}"; do
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
    missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

echo "Installing the missing packages: ${missing[*]}"
as_root=()
((EUID == 0)) || as_root=(sudo)
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
  apt-get install -y -qq --no-install-recommends "${missing[@]}"
