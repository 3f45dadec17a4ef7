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

permissions:
  contents: read

# Two at once would each keep a campaign that lacks the other's night.
concurrency: nightly

jobs:
  shard:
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
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git make
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/cache/restore@v5
        with:
          path: refrace-nightly
          key: campaign-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: campaign-
      - run: make build
      - name: Search
        id: search
        run: make nightly NIGHTLY_TIME="$NIGHTLY_TIME" NIGHTLY_FLAGS="--shard $SHARD/$SHARDS"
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
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    container: debian:12
    outputs:
      written: ${{ steps.merge.outputs.written }}
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git make
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: make build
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
          build/bin/refrace report shards/*/ --out refrace-nightly || status=$?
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
