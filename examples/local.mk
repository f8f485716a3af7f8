# The demo finds its example at ../examples, here and in the checkout.
exampledir = $(pkgdatadir)/examples
dist_example_DATA = examples/settings.c
seeddir = $(exampledir)/seeds
dist_seed_DATA = examples/seeds/plain.conf
demodir = $(pkgdatadir)/scripts
dist_demo_SCRIPTS = scripts/demo scripts/install-deps

# The installed demo reaches the wrappers through this link, wherever bindir is.
install-data-hook:
	ln -sfn "$$(realpath -m --relative-to='$(pkgdatadir)' '$(bindir)')" '$(DESTDIR)$(pkgdatadir)/bin'
uninstall-hook:
	rm -f '$(DESTDIR)$(pkgdatadir)/bin'
