# The README's two commands, on three systems.
name: test
on: [push, pull_request]
permissions:
  contents: read
jobs:
  readme:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python run.py start --no-launch # with no flag, JupyterLab would open and wait
      - run: python run.py test
