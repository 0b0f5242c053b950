# Consent on real applications, too slow for `make test`. docs/status.md has the results.

REAL := go test -tags figures -count=1 -timeout 20m -v

.PHONY: gitea-consent wordpress-consent risk-figures

gitea-consent: .tools/gitea .tools/tokenizer
	scripts/need demo figures
	$(REAL) ./e2e/gitea -run TestConsent

wordpress-consent: wordpress-tools
	$(REAL) ./e2e/wordpress -run TestConsent

risk-figures: .tools/gitea wordpress-tools
	scripts/need figures
	$(REAL) -p 1 ./e2e/gitea ./e2e/wordpress -run TestRecord
	$(REAL) ./daemon/internal/risk -run 'TestGiteaRates|TestWordPress'
