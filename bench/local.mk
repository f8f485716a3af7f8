EXTRA_DIST += \
	bench/README.md \
	bench/data \
	$(srcdir)/bench/*.py \
	$(srcdir)/bench/measure/*.py \
	$(srcdir)/bench/programs/*.py \
	$(srcdir)/bench/suites/*.py

# For the options: make bench BENCH_FLAGS=--help
PHONY += bench
bench: all
	PYTHONPATH='$(abs_srcdir)' $(PYTHON) -B -m bench --build-dir '$(abs_builddir)' \
		--outside '$(abs_srcdir)/outside' $(BENCH_FLAGS)
