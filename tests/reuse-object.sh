#!/usr/bin/env bash
# reuse-object.sh CHECKOUT BUILD COMPILER ARGUMENT... is a compiler launcher for a second build of
# the same sources. It copies an object that BUILD has, unless that holds a path to the checkout or
# to BUILD: only then could the place of the second build matter.
set -euo pipefail
checkout=$1 build=$2
shift 2
object='' dependencies='' previous=''
for argument in "$@"; do
  [[ $previous == -o ]] && object=$argument
  [[ $previous == -MF ]] && dependencies=$argument
  previous=$argument
done
if [[ $object != *.o || ! -f $build/$object ]] || grep -qF -e "$checkout" -e "$build" "$build/$object"; then
  CCC_OVERRIDE_OPTIONS='#O0' exec "$@"
fi
cp "$build/$object" "$object"
[[ -z $dependencies ]] || echo "$object:" >"$dependencies"
