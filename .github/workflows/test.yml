name: Test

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
        python: ["3.11", "3.15"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the test of upgrading installs the release's commit
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}

      # As root, since the real clients run in a network namespace.
      - name: Lint, and run every test
        if: runner.os == 'Linux'
        run: |
          sudo git config --system --add safe.directory "$PWD"
          sudo env "PATH=$PATH" .ci/run

      # Without CI set, a test that needs Linux is skipped.
      - name: Run the quick tests
        if: runner.os == 'macOS'
        run: env -u CI scripts/test -m "not slow"

      # The tests need a POSIX shell, so here the product checks itself.
      - name: Install, play the demo, and probe the hooks and the server
        if: runner.os == 'Windows'
        shell: powershell
        run: |
          scripts/install.ps1 --yes --client claude --client gemini
          if ($LASTEXITCODE) { exit 1 }
          foreach ($command in 'demo', 'doctor', 'uninstall') {
              & "$HOME/.local/bin/hindmark" $command
              if ($LASTEXITCODE) { exit 1 }
          }
