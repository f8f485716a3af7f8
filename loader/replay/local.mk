bin_rettoken_SOURCES += \
	loader/replay/fills.c loader/replay/fills.h \
	loader/replay/hangs.c loader/replay/hangs.h \
	loader/replay/input_watch.c loader/replay/input_watch.h \
	loader/replay/memcheck.c loader/replay/memcheck.h \
	loader/replay/memcheck_output.c loader/replay/memcheck_output.h \
	loader/replay/replay.c loader/replay/replay.h \
	loader/replay/reports.c loader/replay/reports.h \
	loader/replay/smoke_test.c loader/replay/smoke_test.h \
	loader/replay/verdict_cache.c loader/replay/verdict_cache.h
