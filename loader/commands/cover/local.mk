bin_rettoken_SOURCES += \
	loader/commands/cover/cover.c loader/commands/cover/cover.h \
	loader/commands/cover/lcov.c loader/commands/cover/lcov.h \
	loader/commands/cover/ledger.c loader/commands/cover/ledger.h \
	loader/commands/cover/modules.c loader/commands/cover/modules.h \
	loader/commands/cover/summary.c loader/commands/cover/summary.h
