bin_rettoken_SOURCES += \
	loader/findings/bugs.c loader/findings/bugs.h \
	loader/findings/bypass.c loader/findings/bypass.h \
	loader/findings/drivers.c loader/findings/drivers.h \
	loader/findings/ignore_list.c loader/findings/ignore_list.h \
	loader/findings/ignore_rules.c loader/findings/ignore_rules.h \
	loader/findings/kinds.c loader/findings/kinds.h \
	loader/findings/known.c loader/findings/known.h \
	loader/findings/print.c loader/findings/print.h \
	loader/findings/report.c loader/findings/report.h \
	loader/findings/sarif.c \
	loader/findings/signature.c loader/findings/signature.h \
	loader/findings/suspect_inputs.c loader/findings/suspect_inputs.h \
	loader/findings/suspects.c loader/findings/suspects.h \
	loader/findings/symbolize.c loader/findings/symbolize.h \
	loader/findings/uninit_errors.c loader/findings/uninit_errors.h

findings_libs = -ljson-c
