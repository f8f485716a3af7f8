bin_rettoken_SOURCES += \
	loader/lines/frontier.c loader/lines/frontier.h \
	loader/lines/graph.c loader/lines/graph.h \
	loader/lines/reach.c loader/lines/reach.h \
	loader/lines/source.c loader/lines/source.h \
	loader/lines/tables.c loader/lines/tables.h
