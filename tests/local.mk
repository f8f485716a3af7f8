# The end-to-end tests. They hang on check-local, not on TESTS, because automake's harness would
# hide pytest's output in a log. For a selection: make check PYTEST_FLAGS='-k longjmp'

EXTRA_DIST += \
	pylib/README.md \
	$(srcdir)/pylib/*.py \
	tests/README.md \
	tests/accesses \
	tests/cases \
	tests/first-campaign \
	tests/libc \
	tests/programs \
	tests/pytest.ini \
	tests/released \
	tests/run \
	tests/uninit \
	$(srcdir)/tests/*.py

check-local: all
	RETTOKEN_BUILD='$(abs_builddir)' TARGET_CC='$(TARGET_CC)' TARGET_CXX='$(TARGET_CXX)' \
		$(srcdir)/tests/run $(srcdir)/tests $(PYTEST_FLAGS)

# Triage of 10,000 crash files, where `make check` takes a few hundred.
PHONY += check-triage-scale
check-triage-scale: all
	RETTOKEN_BUILD='$(abs_builddir)' CRASH_FILES=10000 JOBS=0 \
		$(srcdir)/tests/run $(srcdir)/tests/test_triage.py -k many_crashes -s

include tests/unit/local.mk
include tests/fuzz/local.mk
