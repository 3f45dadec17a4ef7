# Nightly campaigns with refrace. Copy this file to .github/workflows/ of a project that calls
# refrace_add_nightly in CMake, or has a refrace.json at its root. Every shard starts from last
# night's campaign, and their merge is tomorrow's.
#
# It takes these variables of the repository, all optional. See docs/hosted.md of refrace.
#   REFRACE_REPOSITORY   OWNER/NAME of refrace on GitHub. Default: INSTALLED_FROM below, or else the
#                        repository `refrace` of this project's owner
#   REFRACE_REF          its branch, tag or commit
#   REFRACE_PACKAGES     Debian packages that the project needs
#   REFRACE_CMAKE_FLAGS  for configuring the project
#   REFRACE_ACCEPT       an accept list, by its path from the project's root
# If refrace's repository is private, the secret REFRACE_TOKEN must be able to read it.
name: refrace-nightly

on:
  schedule:
    - cron: "17 0 * * *"
  workflow_dispatch:
    inputs:
      minutes:
        description: How many minutes each shard searches
        type: choice
        options: ["10", "60", "300"]
      new-baseline:
        description: Make tonight's costs the benchmarks' baseline
        type: boolean
        default: false
      label:
        description: A name for this night in the report
        type: string

permissions:
  contents: read

# Two at once would each keep a campaign that lacks the other's night.
concurrency: refrace-nightly

defaults:
  run:
    shell: bash

env:
  # `make install` fills these in, if its checkout was cloned from GitHub.
  INSTALLED_FROM: ""
  INSTALLED_COMMIT: ""

jobs:
  refrace:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git make zstd
      - name: Check refrace out (set REFRACE_REPOSITORY if this fails)
        id: source
        uses: actions/checkout@v6
        with:
          repository: ${{ vars.REFRACE_REPOSITORY || env.INSTALLED_FROM || format('{0}/refrace', github.repository_owner) }}
          ref: ${{ vars.REFRACE_REF || (!vars.REFRACE_REPOSITORY && env.INSTALLED_COMMIT) || '' }}
          token: ${{ secrets.REFRACE_TOKEN || github.token }}
          persist-credentials: false
      # Only the clang that built refrace can load its pass.
      - name: Install the compiler
        id: tools
        run: |
          scripts/install-packages.sh build
          echo "digest=$(dpkg-query -W | sha256sum | cut -c -16)" >>"$GITHUB_OUTPUT"
      - id: cache
        uses: actions/cache@v5
        with:
          path: refrace.tar
          key: refrace-build-${{ steps.source.outputs.commit }}-${{ steps.tools.outputs.digest }}
      - name: Build refrace
        if: ${{ steps.cache.outputs.cache-hit != 'true' }}
        run: |
          make install PREFIX="$RUNNER_TEMP/refrace"
          tar -cf refrace.tar -C "$RUNNER_TEMP" refrace
      - uses: actions/upload-artifact@v6
        with:
          name: refrace
          path: refrace.tar
          overwrite: true
          retention-days: 7

  shard:
    needs: refrace
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    runs-on: ubuntu-24.04
    timeout-minutes: 355
    container:
      image: debian:12
      # Docker's default filter forbids turning ASLR off, which the workers and TSan do.
      options: --init --security-opt seccomp=unconfined
    env:
      SHARD: ${{ matrix.shard }}
      SHARDS: ${{ strategy.job-total }}
      MINUTES: ${{ inputs.minutes || '300' }}
      NEW_BASELINE: ${{ inputs.new-baseline }}
      LABEL: ${{ inputs.label }}
      PACKAGES: ${{ vars.REFRACE_PACKAGES }}
      CMAKE_FLAGS: ${{ vars.REFRACE_CMAKE_FLAGS }}
      ACCEPT: ${{ vars.REFRACE_ACCEPT }}
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git make zstd
      - uses: actions/checkout@v6
        with:
          submodules: recursive
          persist-credentials: false
      # The checkout belongs to the runner's user, and git would not tell the container's its commit.
      - name: Trust the checkout
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/download-artifact@v7
        with:
          name: refrace
      - name: Unpack refrace
        run: |
          tar -xf refrace.tar -C "$RUNNER_TEMP"
          rm refrace.tar
          echo "$RUNNER_TEMP/refrace/bin" >>"$GITHUB_PATH"
      - name: Install packages
        run: |
          "$RUNNER_TEMP/refrace/share/refrace/install-packages.sh" build
          xargs -r apt-get install -y --no-install-recommends <<<"$PACKAGES"
      - uses: actions/cache/restore@v5
        with:
          path: refrace-nightly
          key: refrace-campaign-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: refrace-campaign-
      - name: Build the project
        run: |
          if git grep -qi 'refrace_add_nightly *(' -- '*CMakeLists.txt' '*.cmake'; then
            xargs cmake -S . -B build -G Ninja --no-warn-unused-cli \
              -DCMAKE_PREFIX_PATH="$RUNNER_TEMP/refrace" -DREFRACE_PREFIX="$RUNNER_TEMP/refrace" \
              <<<"$CMAKE_FLAGS"
            cmake --build build --target refrace_prepare_nights
          elif [[ ! -f refrace.json ]]; then
            echo "::error::The project neither calls refrace_add_nightly nor has a refrace.json."
            exit 2
          fi
      # Each night of the project's has a campaign of its own, and an equal part of the time.
      - name: Search
        id: search
        run: |
          options=(--shard "$SHARD/$SHARDS")
          [[ $NEW_BASELINE != true ]] || options+=(--new-baseline)
          [[ -z $LABEL ]] || options+=(--label="$LABEL")
          [[ -z $ACCEPT ]] || options+=(--accept="$PWD/$ACCEPT")
          nights=(targets)
          [[ ! -d build/refrace-nights ]] || nights=(build/refrace-nights/*)
          options+=(--time "$((MINUTES * 60 / ${#nights[@]}))")
          mkdir "shard-$SHARD"
          status=0
          for night in "${nights[@]}"; do
            name=${night##*/}
            [[ ! -d refrace-nightly/$name ]] || mv "refrace-nightly/$name" "shard-$SHARD"
            command=("$night")
            [[ $night != targets ]] || command=(refrace nightly)
            "${command[@]}" --dir "$PWD/shard-$SHARD/$name" "${options[@]}" || status=$?
          done
          exit "$status"
      # A night with findings fails, and is the one most worth keeping.
      - name: Pack
        id: pack
        if: ${{ !cancelled() && steps.search.outcome != 'skipped' }}
        run: tar -cf "shard-$SHARD.tar" "shard-$SHARD"
      - if: ${{ !cancelled() && steps.pack.outcome == 'success' }}
        uses: actions/upload-artifact@v6
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.tar
          overwrite: true
          retention-days: 7

  report:
    needs: [refrace, shard]
    if: ${{ !cancelled() && needs.refrace.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    container: debian:12
    steps:
      # The cache is found only by a job that compresses as the one that saved it did.
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates zstd
      - uses: actions/download-artifact@v7
        with:
          name: refrace
      - name: Unpack refrace
        run: |
          tar -xf refrace.tar -C "$RUNNER_TEMP"
          echo "$RUNNER_TEMP/refrace/bin" >>"$GITHUB_PATH"
      - name: Install packages
        run: |
          "$RUNNER_TEMP/refrace/share/refrace/install-packages.sh" build
      # For the campaigns that did not run tonight.
      - uses: actions/cache/restore@v5
        with:
          path: refrace-nightly
          key: refrace-campaign-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: refrace-campaign-
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          merge-multiple: true
      - name: Merge
        id: merge
        run: |
          for archive in shard-*.tar; do tar -xf "$archive"; done
          shopt -s failglob
          campaigns=(shard-*/*/)
          status=0
          while read -r name; do
            rm -rf "refrace-nightly/$name"
            refrace report shard-*/"$name" --out "refrace-nightly/$name" || status=$?
            cat "refrace-nightly/$name/summary.md" >>"$GITHUB_STEP_SUMMARY"
          done < <(basename -a "${campaigns[@]}" | sort -u)
          echo "written=true" >>"$GITHUB_OUTPUT"
          exit "$status"
      - if: ${{ !cancelled() && steps.merge.outputs.written }}
        uses: actions/cache/save@v5
        with:
          path: refrace-nightly
          key: refrace-campaign-${{ github.run_id }}-${{ github.run_attempt }}
      - if: ${{ !cancelled() && steps.merge.outputs.written }}
        uses: actions/upload-artifact@v6
        with:
          name: refrace-nightly
          path: |
            refrace-nightly
            !refrace-nightly/*/corpus
          overwrite: true
