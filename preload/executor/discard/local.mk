runtime_sources += \
	preload/executor/discard/calls.c preload/executor/discard/calls.h \
	preload/executor/discard/changes.c preload/executor/discard/changes.h \
	preload/executor/discard/contents.c preload/executor/discard/contents.h \
	preload/executor/discard/discard.c preload/executor/discard/discard.h \
	preload/executor/discard/files.c preload/executor/discard/files.h \
	preload/executor/discard/journal.c preload/executor/discard/journal.h \
	preload/executor/discard/keeper.c preload/executor/discard/keeper.h \
	preload/executor/discard/originals.c preload/executor/discard/originals.h \
	preload/executor/discard/programs.c preload/executor/discard/programs.h \
	preload/executor/discard/store.c preload/executor/discard/store.h \
	preload/executor/discard/undo.c preload/executor/discard/undo.h \
	preload/executor/discard/names.c
