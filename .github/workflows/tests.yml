name: Tests

on:
  push:
    branches: ["**"]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      # With this, pytest fails any use of the system's default encoding.
      PYTHONWARNDEFAULTENCODING: "1"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: packaging/constraints.txt
      - name: Lint, check the types and test
        if: runner.os == 'Linux'
        run: |
          # Ubuntu's AppArmor would stop the lab's sandbox.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          .ci/run
      - name: Test
        if: runner.os != 'Linux'
        # A short folder keeps the deepest paths under Windows' limit.
        run: python packaging/run.py test -rfEs "--basetemp=${{ runner.temp }}/t"
