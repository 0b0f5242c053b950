version: "2"

run:
  allow-parallel-runners: true
  build-tags: [figures, widgets]

linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, nolintlint, revive, unconvert, usestdlibvars]
  settings:
    errcheck:
      # These return the failure that a test expected, for a closer look.
      exclude-functions: ["(*bsk/e2e/rig.Agent).Fails", "(bsk/e2e/rig.Result).Fails"]
  exclusions:
    presets: [std-error-handling]
    rules:
      # The With methods of *client.Error change it in place, and return it only for chaining.
      - linters: [errcheck]
        source: '\.With(Hint|Reason|Effect)?\('

formatters:
  enable: [gofmt, golines]
  settings:
    golines:
      max-len: 140
      tab-len: 2
      reformat-tags: false
      chain-split-dots: true
