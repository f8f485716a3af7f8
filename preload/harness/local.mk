runtime_sources += preload/harness/harness.c
