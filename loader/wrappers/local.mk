bin_PROGRAMS += bin/rettoken-gcc bin/rettoken-g++

wrapper_sources = loader/wrappers/wrapper.c loader/wrappers/clang_flags.c \
  loader/wrappers/clang_flags.h loader/wrappers/sanitizers.c loader/wrappers/sanitizers.h \
  loader/util/arguments.c loader/util/mode_names.c $(loader_common)
bin_rettoken_gcc_SOURCES = $(wrapper_sources)
bin_rettoken_gcc_CPPFLAGS = $(loader_cppflags) -DCOMPILER='"$(TARGET_CC)"'
bin_rettoken_g___SOURCES = $(wrapper_sources)
bin_rettoken_g___CPPFLAGS = $(loader_cppflags) -DCOMPILER='"$(TARGET_CXX)"'

# These have configure's paths compiled in.
$(bin_rettoken_gcc_OBJECTS) $(bin_rettoken_g___OBJECTS): Makefile

# What the wrappers hand to GCC. The header has a folder to itself, so that putting it on the
# search path shows a build nothing else of the prefix.
wrapperdir = $(pkglibdir)
wrapper_DATA = lib/rettoken/link.specs lib/rettoken/fuzzer.specs lib/rettoken/marker.o \
  lib/rettoken/link-stub.so lib/rettoken/operators.a
wrapperincludedir = $(pkglibdir)/include
wrapperinclude_DATA = lib/rettoken/include/rettoken.h
CLEANFILES += $(wrapper_DATA) $(wrapperinclude_DATA)
EXTRA_DIST += loader/wrappers/link.specs loader/wrappers/fuzzer.specs loader/wrappers/link-stub.awk \
  loader/wrappers/operators.cc

lib/rettoken/%.specs: loader/wrappers/%.specs
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $< >$@
lib/rettoken/include/rettoken.h: include/rettoken.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $< >$@
lib/rettoken/marker.o: loader/engines/afl/marker.S
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CCAS) -c $< -o $@
lib/rettoken/operators.a: loader/wrappers/operators.cc include/operators.def include/rettoken-abi.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && rm -f $@ && \
	$(TARGET_CXX) -I$(srcdir)/include $(AM_CXXFLAGS) -O2 -fPIC -c $< -o $(@D)/operators.o && \
	$(AR) crD $@ $(@D)/operators.o && rm $(@D)/operators.o
lib/rettoken/link-stub.so: lib/libminshadow.so loader/wrappers/link-stub.awk
	$(AM_V_GEN)$(MKDIR_P) $(@D) && symbols=$$("$$($(CC) -print-prog-name=nm)" -D lib/libminshadow.so) && \
	echo "$$symbols" | $(AWK) -f $(srcdir)/loader/wrappers/link-stub.awk | \
	$(CC) -shared -nostdlib -s -Wl,-soname,libminshadow.so -x assembler - -o $@
