name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 3 * * 1,4"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # The tasks of `.ci/run`. The first failure stops the rest.
  gate:
    name: ${{ matrix.task }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    strategy:
      matrix:
        task:
          - lint
          - docs
          - releases
          - provider
          - test
          - doubles
          - packaging
          - slices(3.9)
          - slices(3.14t)
          - triton
          - stress
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run "${{ matrix.task }}"

  # The tasks of `.ci/run full`. Those that install Wine or qemu need Debian 12, and root.
  full:
    name: ${{ matrix.task }}
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-24.04
    container:
      image: python:3.11-bookworm
      options: --init --shm-size=2g
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        task:
          - windows
          - debian(armhf)
          - debian(riscv64)
          - suite(3.9)
          - suite(3.14)
          - suite(3.14t)
          - bare(3.9)
          - bare(pypy)
          - races
          - forks
          - versions
          - applications
          - examples
          - tutorial
          - interop
          - installs
          - abi
          - conformance
          - tooling
          - rehearsal
          - tensorrt
          - mutants
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run "${{ matrix.task }}"

  # The gate without its pins, which shows what a new numpy or ONNX Runtime would break.
  newest:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - run: tools/dev pin --upgrade && .ci/run

  # This has not yet run, so its failure does not fail the workflow.
  macos:
    runs-on: macos-15
    timeout-minutes: 15
    continue-on-error: true
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: tools/dev portable
