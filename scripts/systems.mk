# The tests on other releases of Debian and under other versions of AFL++. Whatever runs in another
# release needs root, and keeps that release in $RETTOKEN_ROOTS (default: outside/roots).

AFL_DIR = $(abs_top_srcdir)/outside/afl
in_debian = $(srcdir)/scripts/in-debian
debian_checks = check-debian-bookworm check-debian-trixie check-debian-sid
fuzzer_checks = check-fuzzer-4.04c check-fuzzer-4.40c check-fuzzer-5

PHONY += check-debian check-debian-quick $(debian_checks) check-fuzzers $(fuzzer_checks)
EXTRA_DIST += scripts/build-afl scripts/in-debian

# One after another even under -j, so that their output stays apart.
check-debian:
	$(MAKE) check-debian-trixie
	$(MAKE) check-debian-sid
check-fuzzers:
	for check in $(fuzzer_checks); do $(MAKE) $$check || exit; done

# The README's two commands. PYTEST_FLAGS replaces the selection.
check-debian-sid: selection = -k test_cases.py
$(debian_checks): check-debian-%:
	PYTEST_FLAGS=$${PYTEST_FLAGS:-'$(selection)'} $(in_debian) $* \
	  sh -ec 'scripts/test --enable-werror; scripts/demo'

# Followed by the arguments of pytest.
build_and_test = sh -ec 'scripts/install-deps build test; scripts/build --enable-werror; \
  exec tests/run "$$@"' sh

# What depends most on the versions of glibc and AFL++.
check-debian-quick:
	$(in_debian) trixie $(build_and_test) tests/test_reset.py tests/test_afl.py $(PYTEST_FLAGS)

# EXPECTED_AFL makes the tests fail if they meet another version.
afl_tests_here = env RETTOKEN_BUILD='$(abs_builddir)' TARGET_CC='$(TARGET_CC)' \
  TARGET_CXX='$(TARGET_CXX)' $(srcdir)/tests/run $(srcdir)/tests/test_afl.py $(PYTEST_FLAGS)
afl_tests_there = $(build_and_test) tests/test_afl.py $(PYTEST_FLAGS)

check-fuzzer-4.04c: all
	if afl-fuzz -h 2>&1 | grep -qF ++4.04c; then $(afl_tests_here); \
	else $(in_debian) bookworm env EXPECTED_AFL=4.04c $(afl_tests_there); fi

check-fuzzer-4.40c: all
	$(srcdir)/scripts/build-afl '$(AFL_DIR)/4.40c'
	PATH="$$(realpath '$(AFL_DIR)/4.40c'):$$PATH" EXPECTED_AFL=4.40c $(afl_tests_here)

check-fuzzer-5:
	$(in_debian) sid env EXPECTED_AFL=5. $(afl_tests_there)
