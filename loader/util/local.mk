bin_rettoken_SOURCES += \
	loader/util/arguments.c loader/util/arguments.h \
	loader/util/buffer.c loader/util/buffer.h \
	loader/util/child.c loader/util/child.h \
	loader/util/engine.h \
	loader/util/escape.c loader/util/escape.h \
	loader/util/files.c loader/util/files.h \
	loader/util/hash.h \
	loader/util/json.c loader/util/json.h \
	loader/util/machine.c loader/util/machine.h \
	loader/util/mode_names.c loader/util/mode_names.h \
	loader/util/progress.c loader/util/progress.h \
	loader/util/util.c loader/util/util.h \
	loader/util/xml.c loader/util/xml.h
