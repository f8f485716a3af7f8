core_sources += \
	preload/poison/fake_frames.c preload/poison/fake_frames.h \
	preload/poison/fake_stack.c preload/poison/fake_stack.h \
	preload/poison/globals.c preload/poison/globals.h \
	preload/poison/loop_areas.c preload/poison/loop_areas.h \
	preload/poison/liveness.c \
	preload/poison/map.h \
	preload/poison/pairs.h \
	preload/poison/poison.c preload/poison/poison.h \
	preload/poison/shadow.c preload/poison/shadow.h \
	preload/poison/shadow_frames.c \
	preload/poison/stack.c preload/poison/stack.h \
	preload/poison/thread_locals.c preload/poison/thread_locals.h \
	preload/poison/token.c \
	preload/poison/tree.c \
	preload/poison/vector.c
include preload/poison/shadow_entries/local.mk
