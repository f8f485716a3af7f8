runtime_sources += \
	preload/report/lists/ignore.c preload/report/lists/ignore.h \
	preload/report/lists/lines.c preload/report/lists/lines.h \
	preload/report/lists/suppressions.c preload/report/lists/suppressions.h
