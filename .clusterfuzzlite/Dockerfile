# Ubuntu 24.04, for its Boost. The tag goes with base_os_version in project.yaml.
FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
RUN apt-get update && apt-get install -y --no-install-recommends \
    binutils g++ libboost-context-dev libboost-thread-dev ninja-build zip
COPY . $SRC/refrace
COPY .clusterfuzzlite/build.sh $SRC/
WORKDIR $SRC/refrace
