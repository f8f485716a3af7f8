"""Benchmarks of rettoken on real programs; `python3 -m bench --help` lists the suites."""
