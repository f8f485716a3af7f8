EXTRA_DIST += \
	conformance/README.md \
	conformance/exceptions.txt \
	conformance/readers \
	$(srcdir)/conformance/*.py

# Builds rettoken for conda-forge's newest GCC, and runs the tests that depend on the compiler.
MICROMAMBA = micromamba
NEWEST_GCC_DIR = $(abs_top_srcdir)/outside/newest-gcc
newest_gcc = $(NEWEST_GCC_DIR)/compiler/bin/x86_64-conda-linux-gnu
newest_gcc_tools = TARGET_CC='$(newest_gcc)-gcc' TARGET_CXX='$(newest_gcc)-g++'
newest_gcc_tests = cases coverage loader modes plugin precision reports wrappers

PHONY += check-newest-gcc
check-newest-gcc:
	@test -x '$(newest_gcc)-g++' || command -v $(MICROMAMBA) >/dev/null || \
	  { echo 'Install micromamba, or give its path as MICROMAMBA.' >&2; exit 1; }
	test -x '$(newest_gcc)-g++' || $(MICROMAMBA) create -y -p '$(NEWEST_GCC_DIR)/compiler' \
	  --override-channels -c conda-forge gxx_impl_linux-64 gmp mpfr mpc
	$(MKDIR_P) '$(NEWEST_GCC_DIR)/build'
	cd '$(NEWEST_GCC_DIR)/build' && \
	  '$(abs_top_srcdir)/configure' --enable-werror $(newest_gcc_tools) && $(MAKE)
	RETTOKEN_BUILD='$(NEWEST_GCC_DIR)/build' $(newest_gcc_tools) $(srcdir)/tests/run \
	  $(newest_gcc_tests:%=$(srcdir)/tests/test_%.py) $(PYTEST_FLAGS)

# For the options, run: make conformance CONFORMANCE_FLAGS=--help
PHONY += conformance
conformance: all
	cd $(srcdir) && $(PYTHON) -m conformance --bin '$(abs_builddir)/bin' $(CONFORMANCE_FLAGS)
