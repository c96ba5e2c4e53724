# Makes a builder image and runs ci/manywheel in it for each interpreter. The wheels-*.yml workflows call this one.
name: manywheel

on:
  workflow_call:
    inputs:
      image:
        description: cpu, aarch64, cuda or rocm
        type: string
        required: true
      runner:
        type: string
        required: true
      project:
        description: The folder to build
        type: string
        default: examples/openblas
      pythons:
        description: Values of DESIRED_PYTHON, with spaces between
        type: string
        default: 3.10 3.11 3.12 3.13 3.13t 3.14
      channel:
        description: release or nightly
        type: string
        default: release

permissions:
  contents: read

jobs:
  truewheel:
    uses: ./.github/workflows/release.yml
    with:
      architectures: ${{ contains(inputs.runner, 'arm') && 'aarch64' || 'x86_64' }}
      artifact: truewheel-for-${{ inputs.image }}

  wheels:
    needs: truewheel
    runs-on: ${{ inputs.runner }}
    env:
      IMAGE: ${{ inputs.image }}
      PROJECT: ${{ inputs.project }}
      PYTHONS: ${{ inputs.pythons }}
      BUILD_CHANNEL: ${{ inputs.channel }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: truewheel-for-${{ inputs.image }}
          path: dist
      - name: Build the image
        run: docker/build --tag builder "$IMAGE"
      - name: Build, repair, check and import
        run: |
          read -ra pythons <<<"$PYTHONS"
          for python in "${pythons[@]}"; do
            docker run --rm --volume "$PWD:/project" --workdir /project \
              --env "DESIRED_PYTHON=$python" --env BUILD_CHANNEL builder ci/manywheel "$PROJECT"
          done
      - uses: actions/upload-artifact@v4
        with:
          name: wheels-${{ inputs.image }}
          path: wheelhouse/*.whl
          if-no-files-found: error
          compression-level: 0
