# The formats of keys that are masked, and the measurement of masking in docs/status.md.

BETTERLEAKS := v1.10.1

.PHONY: key-formats masking

# Takes the rules that know a key by its own form, and not by the words before it. To refresh them, change the version.
key-formats:
	go mod download github.com/betterleaks/betterleaks@$(BETTERLEAKS)
	go run ./daemon/internal/redact/genformats "$$(go env GOMODCACHE)/github.com/betterleaks/betterleaks@$(BETTERLEAKS)" \
		>daemon/internal/redact/formats.txt

# Both rates, on text and applications that others wrote.
masking: .tools/gitea .tools/tokenizer .tools/python-docs .tools/jupyterlab .tools/code-server wordpress-tools
	scripts/need demo figures
	go test -tags figures -p 1 -count=1 -timeout 30m -v -run MaskingOn ./daemon/internal/redact ./e2e/gitea ./e2e/masking
