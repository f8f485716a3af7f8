bin_rettoken_SOURCES += \
	loader/elf/binary.c loader/elf/binary.h \
	loader/elf/eh_frame.c loader/elf/eh_frame.h \
	loader/elf/file.c loader/elf/file.h \
	loader/elf/libraries.c loader/elf/libraries.h \
	loader/elf/sections.c loader/elf/sections.h \
	loader/elf/segments.c loader/elf/segments.h \
	loader/elf/system_libraries.c loader/elf/system_libraries.h
