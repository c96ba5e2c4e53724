# Builds truewheel's own static wheels.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:
  workflow_call:
    inputs:
      architectures:
        type: string
        required: true
      artifact:
        type: string
        required: true

permissions:
  contents: read

jobs:
  wheels:
    runs-on: ubuntu-24.04
    container: debian:12
    env:
      ARCHITECTURES: ${{ inputs.architectures || 'x86_64 aarch64' }}
    steps:
      - name: Install the tools
        run: |
          apt-get -qq update
          apt-get -qq install --yes --no-install-recommends ca-certificates git python3-venv dpkg-dev g++-aarch64-linux-gnu
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Build, tag and check
        shell: bash
        run: |
          git config --global --add safe.directory "$PWD"
          ci/bootstrap
          python3 -m venv build/venv
          build/venv/bin/pip install --constraint tests/requirements.txt build
          read -ra architectures <<<"$ARCHITECTURES"
          ci/release "${architectures[@]}"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ inputs.artifact || 'truewheel' }}
          path: dist/*.whl
          if-no-files-found: error
