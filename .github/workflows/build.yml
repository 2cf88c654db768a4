# Builds and tests the wheels and the self-contained folder. The whole suite is .ci/run.
name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        # A folder runs only on systems as new as the one that built it, so these are old ones.
        include:
          - { name: linux-x86-64, runner: ubuntu-22.04 }
          - { name: linux-arm64, runner: ubuntu-22.04-arm }
          - { name: macos-arm64, runner: macos-15 }
          - { name: windows-x86-64, runner: windows-2022 }
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python -m pip install "cibuildwheel>=4.4,<5" uv

      - name: Build and test a wheel for each Python
        run: cibuildwheel --output-dir wheelhouse
      - uses: actions/upload-artifact@v5
        with:
          name: wheels-${{ matrix.name }}
          path: wheelhouse/*.whl
          compression-level: 0
          retention-days: 7

      - name: Build the folder
        run: python packaging/build.py wheelhouse/*-cp311-*.whl
      - name: Test the folder
        run: |
          uv pip install --system wheelhouse/*-cp311-*.whl pytest -r packaging/requirements.txt
          pytest packaging/test_folder.py
      # An artifact's own zip would lose the links, and the permission to run the program.
      - run: tar -czf trigcore-${{ matrix.name }}.tar.gz -C dist trigcore
      - uses: actions/upload-artifact@v5
        with:
          name: folder-${{ matrix.name }}
          path: trigcore-*.tar.gz
          compression-level: 0
          retention-days: 7

      - name: Test the lowest declared versions
        if: matrix.name == 'linux-x86-64'
        run: .ci/lower-bounds wheelhouse/*-cp311-*.whl
