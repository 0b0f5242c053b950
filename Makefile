# With -trimpath everywhere, the tests, the linters and the releases share what they compile.
export GOFLAGS += -buildvcs=false -trimpath
# Only the race detector needs cgo, and with it much would be compiled a second time.
export CGO_ENABLED := 0

GOLANGCI_LINT := .tools/golangci-lint-2.15.0/golangci-lint
# For what is compiled only to see that it compiles. It saves about a third of the time.
UNOPTIMISED := -gcflags="all=-N -l -dwarf=false"
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

.PHONY: build demo quick quick-extension test race lint generate fresh cross

build:
	go build -ldflags='-s -w' -o bin/ ./cmd/...

demo: build
	scripts/need demo
	go run ./e2e/demo bin

# The race detector makes the daemon several times slower. It watches the unit tests, and these, in which much happens at once.
CONCURRENT := link|recovery|remote|soak
UNIT = $$(go list ./... | grep -v /e2e/)
TEST := go test -vet=off -count=1 -timeout 30m
RACE := CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 $(TEST) -race

test:
	scripts/need demo test
	$(MAKE) node_modules quick-extension
	$(RACE) $$(go list ./e2e/... | grep -E '/($(CONCURRENT))$$') $(UNIT)
	$(TEST) -p 3 $$(go list ./e2e/... | grep -vE '/($(CONCURRENT))$$')

race: node_modules
	scripts/need demo test
	$(RACE) ./...

# The unit tests, which need no browser and no root.
quick: quick-extension
	go test -count=1 $(UNIT)

# Node 20 cannot run TypeScript, so the tests are bundled as the extension is.
quick-extension:
	scripts/need node
	rm -rf .tools/extension-tests
	go run github.com/evanw/esbuild/cmd/esbuild extension/test/*.test.ts --bundle --platform=node --log-level=warning \
		--sourcemap=inline --inject:./extension/test/globals.ts --outdir=.tools/extension-tests
	node --enable-source-maps --test --test-reporter=spec .tools/extension-tests/*.js

# golangci-lint runs the checks of go vet, so neither this nor the tests run them again.
lint: $(GOLANGCI_LINT) node_modules
	$(GOLANGCI_LINT) run
	npx biome ci --error-on-warnings .
	npx tsc --noEmit

generate:
	go generate ./...

# The bundles, the protocol's types and the command reference are committed, and must match their sources.
fresh:
	scripts/check-generated

# The tests build for this machine. Vetting is slow, so it runs once for each other system: no code here depends on the processor.
cross:
	set -e; for platform in $(filter-out $(shell go env GOHOSTOS)/$(shell go env GOHOSTARCH),$(PLATFORMS)); do \
		echo "build $$platform"; \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} go build $(UNOPTIMISED) ./cmd/...; \
	done
	set -e; for system in darwin windows; do \
		echo "vet $$system"; \
		export GOOS=$$system GOARCH=amd64; \
		go vet $(UNOPTIMISED) $$(go list -deps ./cmd/... | grep '^bsk/') ./e2e/core; \
	done

node_modules: package-lock.json
	scripts/need node
	npm ci --ignore-scripts --no-audit --no-fund
	touch $@

$(GOLANGCI_LINT):
	GOBIN=$(abspath $(@D)) go install -ldflags=-w github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

# Further targets, a file for each job.
include $(wildcard scripts/*.mk)
