name: Tests

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      # .ci/run takes the programs that the tests need from conda-forge.
      - uses: mamba-org/setup-micromamba@v3
      - run: .ci/run

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: macos-latest
            tests: --ignore=tests/browser
          # The other files need fork, signals, links or a POSIX shell, or expect a slash in every path.
          - os: windows-latest
            tests: >-
              tests/config
              tests/curate/test_check.py
              tests/hosts/test_calls.py
              tests/hosts/test_settings.py
              tests/hosts/test_traps.py
              tests/hosts/test_workflow_files.py
              tests/importing
              tests/install/test_bundles.py
              tests/install/test_choices.py
              tests/install/test_commands.py
              tests/install/test_promises.py
              tests/install/test_remote.py
              tests/install/test_stored.py
              tests/install/test_sync.py
              tests/install/test_workflows.py
              tests/library/test_grant.py
              tests/library/test_persona_file.py
              tests/library/test_powers.py
              tests/test_bundled_catalog.py
              tests/test_packages.py
              tests/web/test_embedding.py
              tests/web/test_pages.py
              tests/web/test_prose.py
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      PYTHONUTF8: "1" # for the tests' own files; `make test-windows` runs the tool without it
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python -m pip install --constraint constraints.txt --editable ".[test]"
      - run: python -m pytest -n auto ${{ matrix.tests }}
