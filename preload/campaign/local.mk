runtime_sources += \
	preload/campaign/kept.c preload/campaign/kept.h \
	preload/campaign/store.c preload/campaign/store.h \
	preload/campaign/suspects.c preload/campaign/suspects.h
