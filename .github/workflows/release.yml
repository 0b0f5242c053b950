name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  checks:
    uses: ./.github/workflows/ci.yml

  release:
    needs: checks
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
          cache: false
      - name: Check that the tag names this version
        run: test "$(go run ./cmd/bsk-client --version)" = "bsk ${GITHUB_REF_NAME#v}"
      - run: make dist
      - name: Check the checksums
        working-directory: dist
        run: sha256sum --check --strict SHA256SUMS
      - name: Publish
        run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --title "bsk ${GITHUB_REF_NAME#v}" --notes "See CHANGELOG.md. SHA256SUMS has a checksum of each file."
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
