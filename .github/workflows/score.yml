# All planted faults, of which `make test` has time for only a part. See docs/scoreboard.md.
name: score

on:
  schedule:
    - cron: "43 1 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  score:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    container:
      image: debian:12
      # Docker's default filter forbids turning ASLR off, which the workers and TSan do.
      options: --init --security-opt seccomp=unconfined
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git make
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: make score
      - run: make score-tests
