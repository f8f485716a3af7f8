runtime_sources += \
	preload/tracing/branches.c preload/tracing/branches.h \
	preload/tracing/code_copy.c preload/tracing/code_copy.h \
	preload/tracing/flush.c preload/tracing/flush.h \
	preload/tracing/hardware.c preload/tracing/hardware.h \
	preload/tracing/patches.c preload/tracing/patches.h \
	preload/tracing/plan.c preload/tracing/plan.h
