# Builds your project's wheels: it makes a builder image, and runs ci/manywheel in it for each interpreter.
#
# Copy this file, and the wheels-*.yml that call it, into your repository's .github/workflows. Then set these under
# "Secrets and variables" in the repository's settings:
#
#   TRUEWHEEL_REPOSITORY  a variable: the GitHub repository that has truewheel's source, as OWNER/NAME
#   TRUEWHEEL_REF         a variable, optional: the tag or commit to take from it
#   TRUEWHEEL_TOKEN       a secret, only if that repository is private: a token that may read it
name: manywheel

on:
  workflow_call:
    inputs:
      image:
        description: cpu, aarch64, cuda, rocm or therock
        type: string
        required: true
      runner:
        type: string
        required: true
      project:
        description: The folder to build, from the top of your repository
        type: string
        default: .
      pythons:
        description: Values of DESIRED_PYTHON, with spaces between
        type: string
        default: 3.11 3.12 3.13 3.14 3.14t 3.15
      pre-build:
        description: PRE_BUILD_COMMAND, a shell command to run in the project before each build
        type: string
        default: ""
      build-arguments:
        description: BUILD_ARGUMENTS, more words for `python -m build`
        type: string
        default: ""
      channel:
        description: release or nightly
        type: string
        default: release
      truewheel-repository:
        description: In place of the variable TRUEWHEEL_REPOSITORY
        type: string
        default: ""
      truewheel-ref:
        description: In place of the variable TRUEWHEEL_REF
        type: string
        default: ""
    secrets:
      TRUEWHEEL_TOKEN:
        required: false

permissions:
  contents: read

env:
  TRUEWHEEL_REPOSITORY: ${{ inputs.truewheel-repository || vars.TRUEWHEEL_REPOSITORY }}
  TRUEWHEEL_REF: ${{ inputs.truewheel-ref || vars.TRUEWHEEL_REF || 'v0.2.0' }}

jobs:
  truewheel:
    runs-on: ubuntu-24.04
    container: debian:12
    env:
      ARCHITECTURE: ${{ (inputs.image == 'aarch64' || contains(inputs.runner, 'arm')) && 'aarch64' || 'x86_64' }}
    outputs:
      commit: ${{ steps.source.outputs.commit }}
    steps:
      # Given no name, actions/checkout would take your repository for truewheel's.
      - name: Require truewheel's repository
        id: repository
        run: |
          if [ -z "$TRUEWHEEL_REPOSITORY" ]; then
            echo "::error::Set the variable TRUEWHEEL_REPOSITORY to the OWNER/NAME that has truewheel's source"
            exit 1
          fi
      - name: Install the tools
        run: |
          apt-get -qq update
          apt-get -qq install --yes --no-install-recommends ca-certificates git python3-venv dpkg-dev g++-aarch64-linux-gnu
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        id: source
        with:
          repository: ${{ env.TRUEWHEEL_REPOSITORY }}
          ref: ${{ env.TRUEWHEEL_REF }}
          token: ${{ secrets.TRUEWHEEL_TOKEN || github.token }}
          path: truewheel
          persist-credentials: false
      - name: Build truewheel
        working-directory: truewheel
        run: |
          git config --global --add safe.directory "$PWD"
          ci/bootstrap
          python3 -m venv build/venv
          build/venv/bin/pip install --constraint tests/requirements.txt build
          ci/release "$ARCHITECTURE"
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: truewheel-for-${{ inputs.image }}
          path: truewheel/dist/*.whl
          if-no-files-found: error

  # The two checkouts and the output lie side by side, so your build sees only your own files.
  wheels:
    needs: truewheel
    runs-on: ${{ inputs.runner }}
    env:
      IMAGE: ${{ inputs.image }}
      PROJECT: ${{ inputs.project }}
      PYTHONS: ${{ inputs.pythons }}
      BUILD_CHANNEL: ${{ inputs.channel }}
      PRE_BUILD_COMMAND: ${{ inputs.pre-build }}
      BUILD_ARGUMENTS: ${{ inputs.build-arguments }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          path: project
          persist-credentials: false
          submodules: recursive
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          repository: ${{ env.TRUEWHEEL_REPOSITORY }}
          ref: ${{ needs.truewheel.outputs.commit }}
          token: ${{ secrets.TRUEWHEEL_TOKEN || github.token }}
          path: truewheel
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: truewheel-for-${{ inputs.image }}
          path: truewheel/dist
      - name: Build the image
        id: image
        run: |
          truewheel/docker/build --tag builder "$IMAGE"
      # As root, git would distrust the checkout, and the runner could not remove what the build leaves in it.
      - name: Build, repair, check and try
        id: wheels
        shell: bash
        run: |
          rm -rf wheelhouse # A self-hosted runner keeps the last run's.
          read -ra pythons <<<"$PYTHONS"
          status=0
          for python in "${pythons[@]}"; do
            docker run --rm --user "$(id -u):$(id -g)" --env HOME=/tmp --env USER=builder \
              --volume "$PWD:/workspace" --workdir /workspace/project --env "DESIRED_PYTHON=$python" \
              --env BUILD_CHANNEL --env PRE_BUILD_COMMAND --env BUILD_ARGUMENTS \
              builder ../truewheel/ci/manywheel -w ../wheelhouse "$PROJECT" ||
              { echo "::error::Python $python gave no wheel" && status=1; }
          done
          exit "$status"
      # A wheel is in the folder only when it has passed, so it is kept whatever became of the others.
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        if: ${{ always() && steps.wheels.outcome != 'skipped' }}
        with:
          name: wheels-${{ inputs.image }}
          path: wheelhouse/*.whl
          if-no-files-found: error
          compression-level: 0
