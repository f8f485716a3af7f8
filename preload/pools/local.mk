runtime_sources += \
	preload/pools/aside.c preload/pools/aside.h \
	preload/pools/foreign.c preload/pools/foreign.h \
	preload/pools/frames.c preload/pools/frames.h \
	preload/pools/pools.h \
	preload/pools/regions.c \
	preload/pools/vectors.c preload/pools/vectors.h \
	preload/pools/words.c preload/pools/words.h
