runtime_sources += \
	preload/report/bounds.c preload/report/bounds.h \
	preload/report/debugger.c preload/report/debugger.h \
	preload/report/describe.c preload/report/describe.h \
	preload/report/output.c preload/report/output.h \
	preload/report/places.c preload/report/places.h \
	preload/report/recovery.c preload/report/recovery.h \
	preload/report/report.c preload/report/report.h \
	preload/report/stack.c preload/report/stack.h \
	preload/report/symbols.c preload/report/symbols.h \
	preload/report/ubsan.c preload/report/ubsan.h \
	preload/report/writer.c preload/report/writer.h
noinst_HEADERS += include/unit-recovers.h
include preload/report/lists/local.mk
