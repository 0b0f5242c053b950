name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    env:
      # Ubuntu's Chromium is a snap, which cannot use the tests' directories.
      BSK_BROWSER: /usr/bin/google-chrome
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
          cache: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Let bubblewrap and the browser make user namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Run every check, as root for the tests of services and containers
        run: |
          sudo chown -R root: .
          sudo env "PATH=$PATH" "BSK_BROWSER=$BSK_BROWSER" .ci/run
      - name: Give the checkout back
        if: always()
        run: sudo chown -R "$USER:" .

  core:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: macos-15
            chrome: /Applications/Google Chrome.app/Contents/MacOS/Google Chrome
          - os: windows-2025
            chrome: C:\Program Files\Google\Chrome\Application\chrome.exe
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - name: Run the core suite in Google Chrome
        run: go test -count=1 -v ./e2e/core
        env:
          BSK_BROWSER: ${{ matrix.chrome }}
          # A socket's path is limited to 103 bytes on macOS. Windows ignores this.
          TMPDIR: /tmp
