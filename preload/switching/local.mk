runtime_sources += \
	preload/switching/choice.c preload/switching/choice.h \
	preload/switching/sampling.c preload/switching/sampling.h \
	preload/switching/variants.c preload/switching/variants.h
