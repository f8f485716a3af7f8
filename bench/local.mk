EXTRA_DIST += \
	bench/__init__.py \
	bench/__main__.py \
	bench/afl.py \
	bench/build.py \
	bench/chart.py \
	bench/cpu.py \
	bench/debian.py \
	bench/endure.py \
	bench/modes.py \
	bench/mutate.py \
	bench/planted.py \
	bench/plants.py \
	bench/processes.py \
	bench/reach.py \
	bench/recipes.py \
	bench/replay.py \
	bench/report.py \
	bench/rows.py \
	bench/settings.py \
	bench/soak.py \
	bench/targets.py \
	bench/throughput.py \
	bench/toolchains.py \
	bench/workloads.py \
	bench/data/allocate.c \
	bench/data/lua_harness.c \
	bench/data/lua_main.c \
	bench/data/lua_sandbox.h \
	bench/data/mixed.lua \
	bench/data/planted.h \
	bench/data/png_harness.c \
	bench/data/seeds.lua \
	bench/data/strings.lua

# For the options: make bench BENCH_FLAGS=--help
PHONY += bench
bench: all
	PYTHONPATH='$(abs_srcdir)' $(PYTHON) -B -m bench --build-dir '$(abs_builddir)' \
		--outside '$(abs_srcdir)/outside' $(BENCH_FLAGS)
