.PHONY: powershell

# Runs the skill's examples in PowerShell.
powershell:
	scripts/need demo
	scripts/need-conda pwsh powershell
	PATH="$$PATH:$(abspath .tools/powershell/bin)" go test -count=1 -tags powershell ./e2e/harness -run PowerShell
