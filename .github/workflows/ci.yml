name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.x"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python scripts/bootstrap.py demo
      - name: Let bubblewrap make user namespaces, which Ubuntu restricts
        if: runner.os == 'Linux'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - if: runner.os == 'Linux'
        run: bash .ci/run
      - if: runner.os == 'Linux'
        run: .venv/bin/mypy --platform win32 && .venv/bin/mypy --platform darwin
      - if: runner.os != 'Linux'
        run: python scripts/bootstrap.py test -q
