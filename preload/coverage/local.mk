runtime_sources += \
	preload/coverage/comparisons.c preload/coverage/comparisons.h \
	preload/coverage/dictionary.c preload/coverage/dictionary.h \
	preload/coverage/map.c preload/coverage/map.h \
	preload/coverage/modules.c preload/coverage/modules.h
