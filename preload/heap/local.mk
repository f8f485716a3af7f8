core_sources += \
	preload/heap/arena.c preload/heap/arena.h \
	preload/heap/arena_imports.c \
	preload/heap/damage.c preload/heap/damage.h \
	preload/heap/demand.c preload/heap/demand.h \
	preload/heap/fill.c preload/heap/fill.h \
	preload/heap/heap.c preload/heap/heap.h \
	preload/heap/huge.c preload/heap/huge.h \
	preload/heap/large.c \
	preload/heap/large_freed.c \
	preload/heap/nursery.c preload/heap/nursery.h \
	preload/heap/quarantine.c preload/heap/quarantine.h \
	preload/heap/reuse.c preload/heap/reuse.h \
	preload/heap/slot.h \
	preload/heap/sparse.c preload/heap/sparse.h \
	preload/heap/stack_depot.c preload/heap/stack_depot.h \
	preload/heap/walk.c
