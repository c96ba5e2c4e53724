# Copy this file with manywheel.yml, which says what to set and lists the other inputs.
name: wheels-x86_64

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
      image: cpu
      runner: ubuntu-24.04
      channel: ${{ inputs.channel }}
    secrets:
      TRUEWHEEL_TOKEN: ${{ secrets.TRUEWHEEL_TOKEN }}
