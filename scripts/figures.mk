# Measurements on real pages, too slow for `make test`. docs/status.md has the results.

FIGURES := go test -tags figures -count=1 -timeout 20m -v ./e2e/gitea
NPM_ADD := npm install --ignore-scripts --no-audit --no-fund --no-package-lock --loglevel error --prefix

.PHONY: gitea hostile figures picture

gitea: .tools/gitea .tools/tokenizer
	scripts/need demo figures
	$(FIGURES) -run 'TestNineTasks|GiteasData|FiledAgain|SecondFactor'

hostile: .tools/gitea
	scripts/need demo figures
	$(FIGURES) -run TestAHostilePage

figures: .tools/gitea .tools/tokenizer .tools/peer .tools/python-docs
	scripts/need demo figures
	$(FIGURES) -skip 'TestConsent|TestRecord|ReadmesPicture'

# Takes docs/person.png anew.
picture: .tools/gitea
	scripts/need demo figures picture
	$(FIGURES) -run ReadmesPicture

.tools/gitea:
	@command -v micromamba >/dev/null || \
		{ echo "Install micromamba, or put Gitea 1.25.5 at $@/bin/gitea, then try again." >&2; exit 1; }
	micromamba create -q -y -p $(abspath $@) -c conda-forge gitea=1.25.5

.tools/tokenizer:
	scripts/need node
	$(NPM_ADD) $@ gpt-tokenizer@4.1.2 || { rm -rf $@; exit 1; }

.tools/peer:
	scripts/need node
	$(NPM_ADD) $@ agent-browser@0.41.2 || { rm -rf $@; exit 1; }

# Unpacked, not installed: slim systems drop /usr/share/doc.
.tools/python-docs:
	rm -rf $@.part && mkdir -p $@.part
	cd $@.part && apt-get download python3.11-doc libjs-jquery libjs-underscore
	cd $@.part && for package in *.deb; do dpkg -x $$package . && rm $$package || exit 1; done
	mv $@.part $@
