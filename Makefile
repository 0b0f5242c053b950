# With -trimpath everywhere, the tests, the linters and the releases share what they compile.
export GOFLAGS += -buildvcs=false -trimpath
# Only the race detector needs cgo, and with it much would be compiled a second time.
export CGO_ENABLED := 0

LINT_RELEASE := 2.12.2
GOLANGCI_LINT := .tools/golangci-lint-$(LINT_RELEASE)/bin/golangci-lint
# Its cache holds paths, so one that two checkouts share gives wrong findings.
export GOLANGCI_LINT_CACHE := $(abspath .tools/lint-cache)
# For what is compiled only to see that it compiles. It saves about a third of the time.
UNOPTIMISED := -gcflags="all=-N -l -dwarf=false"

.PHONY: build demo quick quick-extension test race lint generate fresh cross

build:
	go build -ldflags='-s -w' -o bin/ ./cmd/...

demo: build
	scripts/need demo
	go run ./e2e/demo bin

# The race detector makes the daemon several times slower. It watches the unit tests, and these, in which much happens at once.
CONCURRENT := link|recovery|remote|soak
# These begin first, so that none is left to run alone at the end.
LONGEST := ./e2e/acting ./e2e/reading ./e2e/policy ./e2e/consent ./e2e/person ./e2e/sidecar ./e2e/record
UNIT = $$(go list ./... | grep -v /e2e/)
TEST := go test -vet=off -count=1 -timeout 30m
RACE := CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 $(TEST) -race

test:
	scripts/need demo test
	$(MAKE) node_modules quick-extension
	$(RACE) $$(go list ./e2e/... | grep -E '/($(CONCURRENT))$$') $(UNIT)
	$(TEST) -p 3 $(LONGEST) $$(go list ./e2e/... | grep -vE '/($(CONCURRENT))$$')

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

# Checks that the code compiles for the other systems. None of it depends on the processor, and `make dist` builds for each.
cross:
	set -e; for platform in darwin/arm64 windows/amd64; do \
		echo "vet $$platform"; \
		export GOOS=$${platform%/*} GOARCH=$${platform#*/}; \
		go vet $(UNOPTIMISED) $$(go list -deps ./cmd/... | grep '^bsk/') ./e2e/core; \
	done

node_modules: package-lock.json
	scripts/need node
	npm ci --ignore-scripts --no-audit --no-fund
	touch $@

# To compile it takes minutes.
$(GOLANGCI_LINT):
ifneq ($(shell command -v micromamba),)
	micromamba create -q -y -p $(abspath $(@D)/..) -c conda-forge golangci-lint=$(LINT_RELEASE)
else
	GOBIN=$(abspath $(@D)) go install -ldflags=-w github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_RELEASE)
endif

# Further targets, a file for each job.
include $(wildcard scripts/*.mk)
