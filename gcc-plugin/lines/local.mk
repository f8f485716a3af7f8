lib_rettoken_so_SOURCES += \
	gcc-plugin/lines/code_lines.cc gcc-plugin/lines/code_lines.h \
	gcc-plugin/lines/lines.cc gcc-plugin/lines/lines.h \
	gcc-plugin/lines/source.cc gcc-plugin/lines/source.h \
	include/line-tables.h
