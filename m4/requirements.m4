# RT_MISSING(WHAT, DEBIAN-PACKAGE)
AC_DEFUN([RT_MISSING],
  [AC_MSG_ERROR([$1 is missing; install the Debian package $2, or run scripts/install-deps])])

# RT_HEADER(HEADER, DEBIAN-PACKAGE)
AC_DEFUN([RT_HEADER], [AC_CHECK_HEADER([$1], [], [RT_MISSING([$1], [$2])], [ ])])

# RT_ARCHIVE(VARIABLE, FILE, DEBIAN-PACKAGE)
# Sets VARIABLE to the path of a static library that CC finds, unless the user has set it.
AC_DEFUN([RT_ARCHIVE], [
  AC_ARG_VAR([$1], [path of $2])
  AC_MSG_CHECKING([for $2])
  test -n "$$1" || $1=`$CC -print-file-name=$2`
  AS_IF([test -f "$$1"], [AC_MSG_RESULT([$$1])], [AC_MSG_RESULT([no]); RT_MISSING([$2], [$3])])
])

# RT_LIBFUZZER
# Sets LIBFUZZER_ARCHIVE to the newest libFuzzer in the places where distributions keep Clang's
# libraries, unless the user has set it. It stays empty if there is none.
AC_DEFUN([RT_LIBFUZZER], [
  AC_ARG_VAR([LIBFUZZER_ARCHIVE], [path of libclang_rt.fuzzer_no_main-x86_64.a, or no])
  AC_MSG_CHECKING([for libFuzzer])
  AS_CASE([$LIBFUZZER_ARCHIVE],
    [no], [LIBFUZZER_ARCHIVE=],
    [''], [LIBFUZZER_ARCHIVE=`ls -v /usr/lib*/clang/*/lib/x86_64-*/libclang_rt.fuzzer_no_main.a \
      /usr/lib*/clang/*/lib/linux/libclang_rt.fuzzer_no_main-x86_64.a \
      /usr/lib/llvm-*/lib/clang/*/lib/linux/libclang_rt.fuzzer_no_main-x86_64.a 2>/dev/null | tail -n 1`],
    [test -f "$LIBFUZZER_ARCHIVE" || AC_MSG_ERROR([there is no file $LIBFUZZER_ARCHIVE])])
  AC_MSG_RESULT([${LIBFUZZER_ARCHIVE:-no}])
  AM_CONDITIONAL([HAVE_LIBFUZZER], [test -n "$LIBFUZZER_ARCHIVE"])
])

# RT_PLATFORM
AC_DEFUN([RT_PLATFORM], [
  AC_MSG_CHECKING([for x86-64 Linux with glibc 2.35 or newer])
  AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
#include <features.h>
#if !defined __x86_64__ || !defined __LP64__ || !defined __linux__ || !__GLIBC_PREREQ(2, 35)
#error unsupported
#endif
int supported;]])],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     AC_MSG_ERROR([rettoken needs x86-64 Linux with glibc 2.35 or newer, such as Debian 12])])
])
