AC_PREREQ([2.69])
AC_INIT([rettoken], [0.1.0])
AC_CONFIG_SRCDIR([include/options.def])
AC_CONFIG_AUX_DIR([aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects no-define tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])
AC_DEFINE([RETTOKEN_VERSION], ["AC_PACKAGE_VERSION"],
          [For the plugin, where GCC's headers redefine PACKAGE_VERSION.])

AC_CHECK_PROGS([found_cc], [$CC gcc cc])
AC_CHECK_PROGS([found_cxx], [$CXX g++ c++])
AS_IF([test -z "$CC$found_cc"], [RT_MISSING([a C compiler], [gcc])])
AS_IF([test -z "$CXX$found_cxx"], [RT_MISSING([a C++ compiler], [g++])])
AC_PROG_CC
AC_PROG_CXX
AM_PROG_AS
AC_PROG_RANLIB
AC_CHECK_TOOL([AR], [ar])
AC_ARG_VAR([OBJCOPY], [the objcopy command])
AC_CHECK_TOOL([OBJCOPY], [objcopy])
AS_IF([test -z "$OBJCOPY" || test -z "$AR"], [RT_MISSING([objcopy or ar], [binutils])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARNING_FLAGS="-Wall -Wextra"
AS_IF([test "$enable_werror" = yes], [WARNING_FLAGS="$WARNING_FLAGS -Werror"])
AC_SUBST([WARNING_FLAGS])

RT_PLATFORM
RT_TARGET_COMPILERS
RT_PLUGIN_HEADERS
RT_ARCHIVE([JEMALLOC_ARCHIVE], [libjemalloc_pic.a], [libjemalloc-dev])
RT_ARCHIVE([BACKTRACE_ARCHIVE], [libbacktrace.a], [libgcc-`$CC -dumpversion`-dev])
RT_LIBFUZZER
RT_HEADER([jemalloc/jemalloc.h], [libjemalloc-dev])
RT_HEADER([backtrace.h], [libgcc-`$CC -dumpversion`-dev])
RT_HEADER([bsd/sys/tree.h], [libbsd-dev])
RT_HEADER([Zydis/Zydis.h], [libzydis-dev])
RT_HEADER([gelf.h], [libelf-dev])
RT_HEADER([json-c/json.h], [libjson-c-dev])
RT_HEADER([expat.h], [libexpat1-dev])
RT_HEADER([valgrind/valgrind.h], [valgrind])
RT_TEST_TOOLS

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AS_IF([test -z "$LIBFUZZER_ARCHIVE"],
      [AC_MSG_WARN([without the Debian package libclang-rt-dev, harnesses will run only under AFL++])])
AS_IF([test -n "$MISSING_TEST_PACKAGES"],
      [AC_MSG_WARN([only 'make check' needs these missing Debian packages:$MISSING_TEST_PACKAGES])])
