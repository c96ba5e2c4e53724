# Runs ci/test on each change, and the slow suite and the sanitizers weekly or by hand. release.yml calls it too.
name: test

on:
  push:
    branches: ["**"]
  pull_request:
  schedule:
    - cron: "17 3 * * 0"
  workflow_dispatch:
    inputs:
      suite:
        description: What to run
        type: choice
        options: [quick, slow, sanitizers]
  workflow_call:
    inputs:
      suite:
        description: quick, slow, sanitizers, or release, which tests the wheels in this run's artifact `truewheel`
        type: string
        required: true

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        suite: >-
          ${{ fromJSON(github.event_name == 'schedule' && '["slow", "sanitizers"]'
          || format('["{0}"]', inputs.suite || 'quick')) }}
    concurrency:
      group: ${{ github.workflow }} ${{ github.ref }} ${{ matrix.suite }}
      cancel-in-progress: ${{ github.event_name == 'pull_request' }}
    # The slow suite's images and downloads may need a larger disk than a standard runner has.
    runs-on: ${{ matrix.suite == 'slow' && vars.SLOW_RUNNER || 'ubuntu-24.04' }}
    timeout-minutes: ${{ matrix.suite == 'slow' && 360 || 120 }}
    container:
      image: debian:12
      # Docker's defaults deny what the tests use: user namespaces and mounts (bwrap, buildah, qemu), perf events, and
      # turning off address randomisation. Without an init, the processes that tests kill would stay as zombies.
      options: --privileged --init --shm-size 1g
    env:
      CCACHE_DIR: /var/cache/ccache
      CCACHE_MAXSIZE: 500M
    steps:
      # Without git, the checkout would be an archive, and ci/lint would find no tracked file.
      - name: Prepare the container
        run: |
          apt-get -qq update
          apt-get -qq install --yes --no-install-recommends ca-certificates git python3-venv zstd
          git config --system --add safe.directory '*'
      # Ubuntu's kernel gives no rights in a user namespace to a process that has dropped root's, as some tests do.
      - name: Allow user namespaces
        if: runner.environment == 'github-hosted'
        run: |
          setting=/proc/sys/kernel/apparmor_restrict_unprivileged_userns
          [ ! -e "$setting" ] || echo 0 >"$setting"
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
          # The last release is built from the history.
          fetch-depth: 0
      - uses: actions/cache@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ${{ env.CCACHE_DIR }}
          key: ccache-${{ matrix.suite }}-${{ github.sha }}
          restore-keys: |
            ccache-${{ matrix.suite }}-
            ccache-quick-
      - if: matrix.suite == 'release'
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: truewheel
          path: dist
      - name: Test
        shell: bash
        env:
          SUITE: ${{ matrix.suite }}
        run: |
          case $SUITE in
            quick) ci/test ;;
            slow) ci/test --slow ;;
            sanitizers) ci/bootstrap --test; ci/sanitize ;;
            release) TRUEWHEEL_RELEASE_WHEELS=dist ci/test --slow tests/ci/test_*release*.py tests/python ;;
            *) echo "::error::There is no suite named $SUITE"; exit 2 ;;
          esac
