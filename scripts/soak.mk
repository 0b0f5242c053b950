.PHONY: soak

SESSIONS ?= 500
COMMANDS ?= 50000
FAULTS ?= 300
GRANTS ?= 64
SEED ?= 1

# The daemon under load and at rest, and grants and secrets under faults: 8 grants have every kind.
# Then the fault test at length: it kills the client, the daemon or the extension's worker while orders are placed.
# Then the largest upload and download, and more random pages for the receipts.
soak:
	scripts/need demo test
	go test -count=1 -v -timeout 4h ./e2e/soak -idle 20s \
		-sandboxes 8 -at-once 32 -rounds 10 -sessions $(SESSIONS) -commands $(COMMANDS) -grants $(GRANTS) -seed $(SEED)
	go test -count=1 -v -timeout 2h ./e2e/recovery -run TestNoFault -faults $(FAULTS) -seed $(SEED)
	go test -count=1 -v ./e2e/acting -run TestALargeTransfer -transfer-mib 512
	go test -count=1 -timeout 1h ./e2e/reading -run TestACaptureOfWhatChanged -seed $(SEED) -seeds 20
