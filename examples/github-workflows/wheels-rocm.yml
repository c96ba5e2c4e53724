# Copy this file with manywheel.yml, which says what to set and lists the other inputs.
name: wheels-rocm

on:
  workflow_dispatch:
    inputs:
      image:
        description: rocm bundles AMD's classic packages; therock requires AMD's wheels
        type: choice
        options: [rocm, therock]
      channel:
        description: A nightly needs a project that takes its version from BUILD_VERSION
        type: choice
        options: [release, nightly]

permissions:
  contents: read

jobs:
  wheels:
    uses: ./.github/workflows/manywheel.yml
    with:
      image: ${{ inputs.image }}
      # The SDK does not fit on a standard hosted runner's disk.
      runner: ${{ vars.ROCM_RUNNER || 'self-hosted' }}
      channel: ${{ inputs.channel }}
    secrets:
      TRUEWHEEL_TOKEN: ${{ secrets.TRUEWHEEL_TOKEN }}
