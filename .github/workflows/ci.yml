name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    name: ${{ matrix.script }} on Python ${{ matrix.python }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.12", "3.13", "3.14"]
        script: [run, packaging]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # pip installs from this repository, which must not be shallow
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: .ci/${{ matrix.script }}

  wheels:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: pip install build '.[build]'
      - run: .ci/wheels
      - uses: actions/upload-artifact@v4
        with:
          name: wheels
          path: dist

  smoke:
    name: wheel on ${{ matrix.system }}, Python ${{ matrix.python }}
    needs: wheels
    runs-on: ${{ matrix.system }}
    timeout-minutes: 15
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
        python: ["3.11", "3.14"]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/download-artifact@v4
        with:
          name: wheels
          path: dist
      - name: Choose this system's wheel, and never one from the index
        run: pip download --no-index --no-deps --find-links dist --dest chosen entcoder
      - run: pip install chosen/*.whl
        shell: bash
      - run: python .ci/smoke.py dist/survey.json
