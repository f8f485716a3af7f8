runtime_sources += \
	preload/leaks/check.c preload/leaks/check.h \
	preload/leaks/interface.c \
	preload/leaks/leaks.h \
	preload/leaks/mark.c preload/leaks/mark.h \
	preload/leaks/print.c preload/leaks/print.h \
	preload/leaks/roots.c preload/leaks/roots.h \
	preload/leaks/stop.c preload/leaks/stop.h \
	preload/leaks/suppressions.c preload/leaks/suppressions.h
