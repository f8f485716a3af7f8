runtime_sources += \
	preload/server/descriptors.c preload/server/descriptors.h \
	preload/server/input.c preload/server/input.h \
	preload/server/shared.c preload/server/shared.h \
	preload/server/testcase.c preload/server/testcase.h \
	preload/server/verdict.c preload/server/verdict.h
