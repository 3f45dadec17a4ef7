# Every shard starts from last night's campaign, and their merge is tomorrow's. See docs/hosted.md.
name: nightly

on:
  schedule:
    - cron: "17 0 * * *"
  workflow_dispatch:
    inputs:
      time:
        description: How long each shard searches
        type: choice
        options: [10m, 1h, 5h]
      new-baseline:
        description: Make tonight's costs the benchmarks' baseline
        type: boolean
        default: false

permissions:
  contents: read

# Two at once would each keep a campaign that lacks the other's night.
concurrency: nightly

defaults:
  run:
    shell: bash

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git make zstd
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: |
          make install PREFIX="$RUNNER_TEMP/refrace"
          tar -cf refrace.tar -C "$RUNNER_TEMP" refrace
      - uses: actions/upload-artifact@v6
        with:
          name: refrace
          path: refrace.tar
          overwrite: true
          retention-days: 7

  shard:
    needs: build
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
      NIGHTLY_TIME: ${{ inputs.time || '5h' }}
      NEW_BASELINE: ${{ inputs.new-baseline }}
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git make zstd
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      # The checkout belongs to the runner's user, and git would not tell the container's its commit.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/cache/restore@v5
        with:
          path: refrace-nightly
          key: campaign-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: campaign-
      - uses: actions/download-artifact@v7
        with:
          name: refrace
      - name: Unpack refrace
        run: |
          tar -xf refrace.tar -C "$RUNNER_TEMP"
          rm refrace.tar
          echo "$RUNNER_TEMP/refrace/bin" >>"$GITHUB_PATH"
          "$RUNNER_TEMP/refrace/share/refrace/install-packages.sh" build
      - name: Search
        id: search
        run: |
          options=(--time "$NIGHTLY_TIME" --shard "$SHARD/$SHARDS")
          [[ $NEW_BASELINE != true ]] || options+=(--new-baseline)
          refrace nightly --corpus corpus --dir refrace-nightly "${options[@]}"
      # A night with findings fails, and is the one most worth keeping.
      - name: Pack
        id: pack
        if: ${{ !cancelled() && steps.search.outcome != 'skipped' }}
        run: tar -cf "shard-$SHARD.tar" --transform "s/^refrace-nightly/shard-$SHARD/" refrace-nightly
      - if: ${{ !cancelled() && steps.pack.outcome == 'success' }}
        uses: actions/upload-artifact@v6
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.tar
          overwrite: true
          retention-days: 7

  report:
    needs: [build, shard]
    if: ${{ !cancelled() && needs.build.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    container: debian:12
    outputs:
      written: ${{ steps.merge.outputs.written }}
    steps:
      # The cache is found only by a job that compresses as the one that saved it did.
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates zstd
      - uses: actions/download-artifact@v7
        with:
          name: refrace
      - name: Unpack refrace
        run: |
          tar -xf refrace.tar -C "$RUNNER_TEMP"
          rm refrace.tar
          echo "$RUNNER_TEMP/refrace/bin" >>"$GITHUB_PATH"
          "$RUNNER_TEMP/refrace/share/refrace/install-packages.sh" build
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          merge-multiple: true
          path: shards
      - name: Merge
        id: merge
        run: |
          for archive in shards/*.tar; do tar -xf "$archive" -C shards; done
          status=0
          refrace report shards/*/ --out refrace-nightly || status=$?
          cat refrace-nightly/summary.md >>"$GITHUB_STEP_SUMMARY"
          echo "written=true" >>"$GITHUB_OUTPUT"
          exit "$status"
      - if: ${{ !cancelled() && steps.merge.outputs.written }}
        uses: actions/cache/save@v5
        with:
          path: refrace-nightly
          key: campaign-${{ github.run_id }}-${{ github.run_attempt }}
      - if: ${{ !cancelled() && steps.merge.outputs.written }}
        uses: actions/upload-artifact@v6
        with:
          name: refrace-nightly
          path: |
            refrace-nightly
            !refrace-nightly/corpus
          overwrite: true

  # Only when asked for, since a public page tells everyone of bugs that are not yet fixed.
  pages:
    needs: report
    if: ${{ !cancelled() && needs.report.outputs.written && vars.REFRACE_PAGES == 'true' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: refrace-nightly
          path: site
      - uses: actions/upload-pages-artifact@v4
        with:
          path: site
      - id: deploy
        uses: actions/deploy-pages@v4
