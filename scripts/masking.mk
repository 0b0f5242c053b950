# docs/masking.md describes both.

BETTERLEAKS := v1.10.1

.PHONY: key-formats

key-formats:
	go mod download github.com/betterleaks/betterleaks@$(BETTERLEAKS)
	go run ./daemon/internal/redact/genformats "$$(go env GOMODCACHE)/github.com/betterleaks/betterleaks@$(BETTERLEAKS)" \
		>daemon/internal/redact/formats.txt
