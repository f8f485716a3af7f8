# The pkg-config file, and `make deb`, which builds and lints the Debian package in deb/.

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = lib/pkgconfig/rettoken.pc
CLEANFILES += $(pkgconfig_DATA)
EXTRA_DIST += include/rettoken.pc.in scripts/check-package debian/changelog debian/control \
  debian/copyright debian/rettoken.docs debian/rettoken.lintian-overrides debian/rules \
  debian/rettoken.triggers debian/source

lib/pkgconfig/rettoken.pc: include/rettoken.pc.in Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed -e 's|[@]libdir@|$(libdir)|' \
	  -e 's|[@]includedir@|$(includedir)|' -e 's|[@]VERSION@|$(VERSION)|' \
	  -e 's|[@]TARGET_CC@|$(TARGET_CC)|' -e 's|[@]TARGET_CXX@|$(TARGET_CXX)|' $< >$@

# In a copy of what is distributed. DEB_BUILD_OPTIONS=nocheck leaves out the tests.
PHONY += deb
deb: distdir
	rm -rf deb && mkdir deb && mv $(distdir) deb
	cd deb/$(distdir) && env -u MAKEFLAGS -u MAKELEVEL dpkg-buildpackage --no-sign
	lintian --fail-on error,warning deb/*.changes
