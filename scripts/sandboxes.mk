# `bsk setup` from the packages, with the real sandboxes of Codex and Claude Code and a real Gitea. It needs root.

.PHONY: sandboxes

sandboxes: .tools/gitea .tools/sandboxes
	scripts/need demo test figures harnesses
	$(MAKE) dist DIST=.tools/sandboxes-dist PLATFORMS=linux/$$(go env GOARCH)
	go test -tags figures,sandboxes -count=1 -timeout 20m -v ./e2e/gitea -run TestSetup

.tools/sandboxes:
	scripts/need node
	$(NPM_ADD) $@ @openai/codex@0.177.3 @anthropic-ai/sandbox-runtime@0.0.78 || { rm -rf $@; exit 1; }
