# What package e2e/rig/wordpress needs to start a real WordPress.

.PHONY: wordpress-tools

wordpress-tools: .tools/wordpress
	scripts/need demo wordpress

# Unpacked, not installed: the package would bring a web server and start it.
.tools/wordpress:
	rm -rf $@.part && mkdir -p $@.part
	cd $@.part && apt-get download wordpress wordpress-theme-twentytwentythree libjs-underscore libjs-cropper php-getid3
	cd $@.part && for package in *.deb; do dpkg -x $$package . && rm $$package || exit 1; done
	rm $@.part/usr/share/wordpress/.htaccess
	mv $@.part $@
