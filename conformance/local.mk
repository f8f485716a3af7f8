EXTRA_DIST += \
	conformance/__init__.py \
	conformance/__main__.py \
	conformance/asan.py \
	conformance/csmith.py \
	conformance/dejagnu.py \
	conformance/exceptions.txt \
	conformance/judge.py \
	conformance/model.py \
	conformance/projects.py \
	conformance/report.py \
	conformance/shell.py \
	conformance/store.py \
	conformance/torture.py \
	conformance/verdict.py

# For the options, run: make conformance CONFORMANCE_FLAGS=--help
PHONY += conformance
conformance: all
	cd $(srcdir) && $(PYTHON) -m conformance --bin '$(abs_builddir)/bin' $(CONFORMANCE_FLAGS)
