# Tasks in real applications, too slow for `make test`. RUN=Jupyter chooses some.

.PHONY: apps

apps: .tools/jupyterlab .tools/code-server wordpress-tools .tools/tokenizer
	scripts/need demo
	go test -tags apps -count=1 -timeout 40m -v ./e2e/apps -run '$(RUN)'

.tools/jupyterlab: RELEASE = 4.6.4
.tools/code-server: RELEASE = 4.114.0
.tools/jupyterlab .tools/code-server:
	@command -v micromamba >/dev/null || { echo "Install micromamba, then try again." >&2; exit 1; }
	micromamba create -q -y -p $(abspath $@) -c conda-forge $(@F)=$(RELEASE)
