bin_rettoken_SOURCES += \
	loader/commands/doctor/build.c \
	loader/commands/doctor/checks.h \
	loader/commands/doctor/doctor.c loader/commands/doctor/doctor.h \
	loader/commands/doctor/system.c \
	loader/commands/doctor/tools.c \
	loader/commands/doctor/tracing.c \
	loader/commands/doctor/trial.c
