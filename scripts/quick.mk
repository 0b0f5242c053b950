.PHONY: quick-extension

# Node 20 cannot run TypeScript, so the tests are bundled as the extension is.
quick-extension:
	scripts/need node
	rm -rf .tools/extension-tests
	go run github.com/evanw/esbuild/cmd/esbuild extension/test/*.test.ts --bundle --platform=node --log-level=warning \
		--sourcemap=inline --inject:./extension/test/globals.ts --outdir=.tools/extension-tests
	node --enable-source-maps --test --test-reporter=spec .tools/extension-tests/*.js
