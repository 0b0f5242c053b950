# Stored secrets against a real Secret Service, which the test starts on a bus of its own.

.PHONY: keychain

keychain: .tools/keychain
	scripts/need demo keychain
	go test -tags keychain -count=1 -v -run TestTheKeychain ./e2e/secrets

# Unpacked, not installed: the package would start a keyring and an SSH agent in each user's session.
.tools/keychain:
	rm -rf $@.part && mkdir -p $@.part
	cd $@.part && apt-get download gnome-keyring libgck-1-0 libgcr-base-3-1 libsecret-1-0 libsecret-tools
	cd $@.part && for package in *.deb; do dpkg -x $$package . && rm $$package || exit 1; done
	mv $@.part $@
