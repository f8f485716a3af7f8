# RT_TEST_NEEDS(DEBIAN-PACKAGE)
AC_DEFUN([RT_TEST_NEEDS], [MISSING_TEST_PACKAGES="$MISSING_TEST_PACKAGES $1"])

# RT_TEST_PROGRAM(VARIABLE, PROGRAM, DEBIAN-PACKAGE)
AC_DEFUN([RT_TEST_PROGRAM], [
  AC_PATH_PROG([$1], [$2])
  AS_IF([test -z "$$1"], [RT_TEST_NEEDS([$3])])
])

# RT_TEST_TOOLS
# Looks for what only `make check` needs, and lists the absent in MISSING_TEST_PACKAGES.
AC_DEFUN([RT_TEST_TOOLS], [
  AC_SUBST([MISSING_TEST_PACKAGES], [""])

  AC_ARG_VAR([PYTHON], [a Python 3 that has pytest and pytest-xdist])
  AC_MSG_CHECKING([for a Python with pytest and pytest-xdist])
  rt_python=no
  for rt_candidate in ${PYTHON:-/usr/bin/python3 python3}; do
    AS_IF(["$rt_candidate" -c 'import pytest, xdist' 2>&AS_MESSAGE_LOG_FD],
      [rt_python=$rt_candidate; break])
  done
  AC_MSG_RESULT([$rt_python])
  AS_IF([test "$rt_python" != no], [PYTHON=$rt_python],
    [PYTHON=${PYTHON:-python3}; RT_TEST_NEEDS([python3-pytest python3-pytest-xdist])])

  AC_ARG_VAR([CUNIT_CFLAGS], [compiler flags for CUnit])
  AC_ARG_VAR([CUNIT_LIBS], [linker flags for CUnit])
  CUNIT_LIBS=${CUNIT_LIBS:--lcunit}
  AC_MSG_CHECKING([for CUnit])
  rt_cflags=$CFLAGS rt_libs=$LIBS
  CFLAGS="$CFLAGS $CUNIT_CFLAGS" LIBS="$CUNIT_LIBS $LIBS"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <CUnit/Basic.h>]], [[CU_basic_run_tests();]])],
    [AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no]); RT_TEST_NEEDS([libcunit1-dev])])
  CFLAGS=$rt_cflags LIBS=$rt_libs

  AC_ARG_VAR([VALGRIND], [path of valgrind])
  RT_TEST_PROGRAM([VALGRIND], [valgrind], [valgrind])
  RT_TEST_PROGRAM([AFL_FUZZ], [afl-fuzz], [afl++])
  RT_TEST_PROGRAM([CMAKE], [cmake], [cmake])
  RT_TEST_PROGRAM([MESON], [meson], [meson])
  RT_TEST_PROGRAM([LIBTOOLIZE], [libtoolize], [libtool])
])
