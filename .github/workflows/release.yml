# Builds and tests truewheel's own static wheels. A pushed tag, `v` and the version, also publishes them on PyPI.
# PyPI must know this file and the environment `pypi` as the project's trusted publisher; no token is stored.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  version:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - name: Compare the tag with the version
        id: tag
        if: github.ref_type == 'tag'
        run: |
          version=$(sed -n 's/^project(truewheel VERSION \([0-9.]*\).*/\1/p' CMakeLists.txt)
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but CMakeLists.txt has version $version"
            exit 1
          fi

  test:
    needs: version
    uses: ./.github/workflows/test.yml
    with:
      suite: quick

  # No cache is restored here, so nothing that another run made can get into a published wheel.
  wheels:
    needs: version
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - name: Install the tools
        run: |
          apt-get -qq update
          apt-get -qq install --yes --no-install-recommends ca-certificates git python3-venv dpkg-dev g++-aarch64-linux-gnu
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - name: Build, tag and check
        run: |
          git config --global --add safe.directory "$PWD"
          ci/bootstrap
          python3 -m venv build/venv
          build/venv/bin/pip install --constraint tests/requirements.txt build
          ci/release
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: truewheel
          path: dist/*.whl
          if-no-files-found: error

  test-wheels:
    needs: wheels
    uses: ./.github/workflows/test.yml
    with:
      suite: release

  # The one job that can get PyPI's token. It runs none of the repository's code.
  publish:
    if: github.event_name == 'push' && startsWith(github.ref, 'refs/tags/v')
    needs: [test, test-wheels]
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: truewheel
          path: dist
      - uses: pypa/gh-action-pypi-publish@release/v1
