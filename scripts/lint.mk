# `make lint`, or one linter with `make lint-NAME`. `scripts/install-deps lint` installs them.

linters = lint-layout lint-format lint-tidy lint-shell lint-ruff lint-mypy lint-man
PHONY += lint $(linters)
EXTRA_DIST += .clang-format .clang-tidy pyproject.toml scripts/build scripts/check-layout scripts/test \
  scripts/lint-requirements.txt

lint: $(linters)

code_folders = bench common conformance examples gcc-plugin include loader man preload tests

lint-layout:
	$(AM_V_at)$(PYTHON) $(srcdir)/scripts/check-layout

lint-format:
	$(AM_V_at)cd $(srcdir) && find $(code_folders) -name '*.[ch]' -o -name '*.cc' | \
	  xargs clang-format --dry-run --Werror

# A target for each file, so that -j applies. Of tests/, only the unit tests are meant to be right.
tidy_targets = $(patsubst $(srcdir)/%,tidy/%,$(shell find $(addprefix $(srcdir)/, \
  common gcc-plugin loader man preload tests/fuzz tests/unit) \
  \( -name '*.c' -o -name '*.cc' \) ! -name '*-seed.cc'))
# How many states the analyser explores in each function. Clang's own limit finds faults on longer
# paths and takes about three times as long: make lint-tidy TIDY_NODES=225000
TIDY_NODES = 25000
tidy = clang-tidy --quiet $< -- $(DEFS) $(AM_CPPFLAGS) -fno-caret-diagnostics \
  -Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES)

lint-tidy: $(tidy_targets)
tidy/%.cc: %.cc $(BUILT_SOURCES)
	$(AM_V_at)$(tidy) -std=gnu++17 -fno-rtti $(PLUGIN_CPPFLAGS)
tidy/%.c: %.c $(BUILT_SOURCES)
	$(AM_V_at)$(tidy) -std=gnu11 $(bin_rettoken_CPPFLAGS) $(bin_rettoken_gcc_CPPFLAGS) $(CUNIT_CFLAGS) \
	  -idirafter "$$($(CC) -print-file-name=include)"

lint-shell:
	$(AM_V_at)cd $(srcdir) && grep -rIlE '^#!.*\b(ba)?sh$$' $(code_folders) scripts \
	  $$(ls -d .ci 2>/dev/null) | xargs shellcheck $(dist_completion_DATA)

lint-venv/ready: scripts/lint-requirements.txt
	$(AM_V_GEN)$(PYTHON) -m venv --clear $(@D) && $(@D)/bin/pip install --quiet -r $< && touch $@

lint-ruff: lint-venv/ready
	$(AM_V_at)cd $(srcdir) && '$(abs_builddir)/lint-venv/bin/ruff' check --quiet --no-cache
	$(AM_V_at)cd $(srcdir) && '$(abs_builddir)/lint-venv/bin/ruff' format --quiet --no-cache --diff

lint-mypy: lint-venv/ready
	$(AM_V_at)cd $(srcdir) && '$(abs_builddir)/lint-venv/bin/mypy' --no-error-summary \
	  --cache-dir='$(abs_builddir)/lint-venv/mypy-cache'

# Not the style level, which objects to references to manuals that are not installed.
lint-man: $(man_MANS) man/rettoken-gcc.1 man/rettoken.so.7
	$(AM_V_at)mandoc -Tlint -Wwarning $^

distclean-local:
	rm -rf lint-venv
