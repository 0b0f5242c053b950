.PHONY: bench bench-apps bench-timeline bench-scale

BENCH = go test ./e2e/bench -run '^$$' -benchtime 1x -timeout 30m -bench

bench: e2e/bench/peers/node_modules .tools/python-docs
	scripts/need demo
	$(BENCH) 'Peers|Itself'

bench-timeline: e2e/bench/peers/node_modules .tools/python-docs
	scripts/need demo
	$(BENCH) Timeline

bench-apps: e2e/bench/peers/node_modules .tools/gitea .tools/jupyterlab .tools/code-server
	scripts/need demo figures
	$(BENCH) Applications

bench-scale:
	scripts/need demo
	$(BENCH) Scale

e2e/bench/peers/node_modules: e2e/bench/peers/package-lock.json
	scripts/need node
	npm ci --prefix $(@D) --ignore-scripts --no-audit --no-fund
	touch $@
