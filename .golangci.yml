version: "2"

run:
  allow-parallel-runners: true
  build-tags: [apps, figures, keychain, powershell, sandboxes, widgets]

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, forbidigo, misspell, nolintlint, revive, unconvert, usestdlibvars]
  settings:
    # Which of the daemon's packages each step of the input path may use.
    depguard:
      rules:
        intent:
          files: ["**/daemon/internal/intent/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: bsk/daemon/, desc: see "One path for input" in docs/architecture.md}]
        gate:
          files: ["**/daemon/internal/gate/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: bsk/daemon/, desc: see "One path for input" in docs/architecture.md}]
          allow:
            - bsk/daemon/internal/audit$
            - bsk/daemon/internal/consent$
            - bsk/daemon/internal/screen$
            - bsk/daemon/internal/intent$
            - bsk/daemon/internal/journal$
            - bsk/daemon/internal/policy$
            - bsk/daemon/internal/redact$
            - bsk/daemon/internal/risk$
            - bsk/daemon/internal/vault$
        tab:
          files: ["**/daemon/internal/tab/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: bsk/daemon/, desc: see "One path for input" in docs/architecture.md}]
          allow:
            - bsk/daemon/internal/download$
            - bsk/daemon/internal/gate$
            - bsk/daemon/internal/intent$
            - bsk/daemon/internal/link$
            - bsk/daemon/internal/payload$
            - bsk/daemon/internal/redact$
            - bsk/daemon/internal/watch$
        read:
          files: ["**/daemon/internal/read/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: bsk/daemon/, desc: see "One path for input" in docs/architecture.md}]
          allow:
            - bsk/daemon/internal/outline$
            - bsk/daemon/internal/tab$
            - bsk/daemon/internal/watch$
        act:
          files: ["**/daemon/internal/act/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: bsk/daemon/, desc: see "One path for input" in docs/architecture.md}]
          allow:
            - bsk/daemon/internal/download$
            - bsk/daemon/internal/gate$
            - bsk/daemon/internal/intent$
            - bsk/daemon/internal/keys$
            - bsk/daemon/internal/link$
            - bsk/daemon/internal/outline$
            - bsk/daemon/internal/read$
            - bsk/daemon/internal/tab$
            - bsk/daemon/internal/watch$
    forbidigo:
      forbid:
        - {pattern: '\.WithEffect$', msg: "effect_state follows from a command's permits; tell the permit instead"}
    errcheck:
      # These return the failure that a test expected, for a closer look.
      exclude-functions: ["(*bsk/e2e/rig.Agent).Fails", "(bsk/e2e/rig.Result).Fails"]
  exclusions:
    presets: [std-error-handling]
    rules:
      # The daemon derives the effect in one place, and the client knows of its own lost connection.
      - linters: [forbidigo]
        path: ^(daemon/internal/pipeline/failure\.go|client/)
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
