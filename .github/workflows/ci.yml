name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    container:
      image: debian:12
      # TSan has to turn off address randomization, which the default filter forbids. Chromium needs the shared memory.
      options: --init --security-opt seccomp=unconfined --shm-size 1g
    env:
      CCACHE_DIR: /var/cache/ci/ccache
      CCACHE_MAXSIZE: 2G
      PERFMILL_CACHE: /var/cache/ci/perfmill
      LANG: C.UTF-8
    steps:
      # Without git the checkout is not a repository, and scripts/lint cannot list its files.
      - name: Install git
        run: |
          apt-get -qq update
          apt-get -qq install -y --no-install-recommends ca-certificates git zstd
          git config --system --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v5
      - uses: actions/cache@v4
        with:
          path: |
            /var/cache/ci/ccache
            /var/cache/ci/perfmill/tidy
          key: debian-12-${{ github.sha }}
          restore-keys: debian-12-
      - run: .ci/run
