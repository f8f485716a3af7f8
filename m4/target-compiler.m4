# RT_TARGET_COMPILER(VARIABLE, DEFAULT)
# Makes VARIABLE the absolute path of a GCC 12 or newer, and sets rt_version to its version.
AC_DEFUN([RT_TARGET_COMPILER], [
  AC_ARG_VAR([$1], [the $2 that the plugin is built for and that rettoken-$2 runs])
  AC_MSG_CHECKING([for the $2 that rettoken-$2 runs])
  rt_name=${$1:-$2}
  $1=`command -v "$rt_name"`
  AS_CASE([$$1],
    [""], [AC_MSG_RESULT([no]); RT_MISSING([$rt_name], [$2])],
    [/*], [],
    [$1=`pwd`/$$1])
  rt_version=`"$$1" -dumpfullversion 2>&AS_MESSAGE_LOG_FD`
  AC_MSG_RESULT([$$1 $rt_version])
  AS_IF([test "${rt_version%%.*}" -ge 12 2>/dev/null], [],
    [AC_MSG_ERROR([$$1 is not GCC 12 or newer; install the Debian package $2-12 and set $1=$2-12])])
])

# RT_TARGET_COMPILERS
# One plugin serves both languages, so the two must be the same GCC.
AC_DEFUN([RT_TARGET_COMPILERS], [
  RT_TARGET_COMPILER([TARGET_CC], [gcc])
  rt_cc_version=$rt_version
  RT_TARGET_COMPILER([TARGET_CXX], [g++])
  AS_IF([test "$rt_version" != "$rt_cc_version"],
    [AC_MSG_ERROR([TARGET_CC is GCC $rt_cc_version but TARGET_CXX is $rt_version; set both to one GCC])])
  AC_DEFINE_UNQUOTED([TARGET_GCC_MAJOR], [${rt_version%%.*}], [The major version of TARGET_CC.])
])

# RT_PLUGIN_HEADERS
# Sets PLUGIN_CPPFLAGS. GCC's headers include gmp.h, which a GCC under its own prefix keeps there.
AC_DEFUN([RT_PLUGIN_HEADERS], [
  AC_MSG_CHECKING([for GCC's plugin headers])
  rt_headers=`"$TARGET_CC" -print-file-name=plugin`/include
  AS_IF([test -f "$rt_headers/gcc-plugin.h"], [AC_MSG_RESULT([$rt_headers])],
    [AC_MSG_RESULT([no]); RT_MISSING([gcc-plugin.h], [gcc-${rt_cc_version%%.*}-plugin-dev])])
  PLUGIN_CPPFLAGS="-isystem $rt_headers"
  AC_LANG_PUSH([C++])
  AC_CHECK_HEADER([gmp.h], [], [
    rt_gmp=`AS_DIRNAME(["$TARGET_CC"])`/../include
    AS_IF([test -f "$rt_gmp/gmp.h"], [], [RT_MISSING([gmp.h], [libgmp-dev])])
    PLUGIN_CPPFLAGS="$PLUGIN_CPPFLAGS -idirafter $rt_gmp"], [ ])
  AC_LANG_POP([C++])
  AC_SUBST([PLUGIN_CPPFLAGS])
])
