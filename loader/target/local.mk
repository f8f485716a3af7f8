bin_rettoken_SOURCES += \
	loader/target/allocator.c loader/target/allocator.h \
	loader/target/blind_library.c loader/target/blind_library.h \
	loader/target/environment.c loader/target/environment.h \
	loader/target/hardware.c loader/target/hardware.h \
	loader/target/invocation.c loader/target/invocation.h \
	loader/target/libtool.c loader/target/libtool.h \
	loader/target/messages.c loader/target/messages.h \
	loader/target/plan.c loader/target/plan.h \
	loader/target/run_options.c loader/target/run_options.h \
	loader/target/target.c loader/target/target.h \
	loader/target/variants.c loader/target/variants.h
