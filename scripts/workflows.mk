.PHONY: workflows

# Checks the GitHub workflows, and the one among the examples.
workflows:
	scripts/need-conda actionlint actionlint
	PATH="$$PATH:$(abspath .tools/actionlint/bin)" actionlint .github/workflows/*.yml packaging/examples/github-actions.yaml
