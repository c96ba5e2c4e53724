# Copy this file with manywheel.yml, which says what to set and lists the other inputs.
name: wheels-aarch64

on:
  workflow_dispatch:
    inputs:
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
      image: aarch64
      runner: ubuntu-24.04-arm
      channel: ${{ inputs.channel }}
    secrets:
      TRUEWHEEL_TOKEN: ${{ secrets.TRUEWHEEL_TOKEN }}
