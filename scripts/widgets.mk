# Ordinary tasks on widget libraries from npm, too slow for `make test`. RUN=MUI/dialog chooses some.

.PHONY: widgets

widgets: e2e/widgets/node_modules
	scripts/need demo
	go test -tags widgets -count=1 -timeout 20m ./e2e/widgets -run '$(RUN)'

e2e/widgets/node_modules: e2e/widgets/package-lock.json
	scripts/need node
	npm ci --prefix $(@D) --ignore-scripts --no-audit --no-fund
	touch $@
