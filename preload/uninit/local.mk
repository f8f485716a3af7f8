core_sources += \
	preload/uninit/stretch.h \
	preload/uninit/suspect.c preload/uninit/suspect.h
runtime_sources += \
	preload/uninit/memcheck.c preload/uninit/memcheck.h \
	preload/uninit/mode.c preload/uninit/mode.h \
	preload/uninit/probe_filter.c
