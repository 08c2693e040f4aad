AC_PREREQ([2.69])
AC_INIT([stackdive], [0.2.0])
AC_CONFIG_SRCDIR([src/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Werror])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
PKG_PROG_PKG_CONFIG

AC_CHECK_DECL([_WIN32], [is_windows=yes], [is_windows=no])
AM_CONDITIONAL([WINDOWS], [test $is_windows = yes])
AS_IF([test $is_windows = yes], [AC_CHECK_TOOL([WINDRES], [windres])])

dnl Adds each flag of $2 that the compiler and linker accept in silence to the variable $1.
AC_DEFUN([ADD_SUPPORTED_FLAGS], [
for flag in $2; do
    AC_MSG_CHECKING([whether $CC accepts $flag])
    saved_CFLAGS=$CFLAGS
    CFLAGS="$CFLAGS -Werror $flag"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <string.h>]])],
        [$1="$$1 $flag"; AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])])
    CFLAGS=$saved_CFLAGS
done])

AC_ARG_ENABLE([hardening],
    [AS_HELP_STRING([--disable-hardening], [build without stack protection and fortified calls])])
AS_IF([test "x$enable_hardening" != xno], [
    ADD_SUPPORTED_FLAGS([HARDENING_CFLAGS], [-fstack-protector-strong -D_FORTIFY_SOURCE=2])
    dnl On Windows every large frame is probed anyway.
    AS_IF([test $is_windows = no],
        [ADD_SUPPORTED_FLAGS([HARDENING_CFLAGS], [-fstack-clash-protection])])
    ADD_SUPPORTED_FLAGS([HARDENING_LDFLAGS], [-Wl,-z,relro -Wl,-z,now])
])
AC_SUBST([HARDENING_CFLAGS])
AC_SUBST([HARDENING_LDFLAGS])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARNING_CFLAGS="-Wall -Wextra"
AS_IF([test "x$enable_werror" = xyes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

dnl For speed only. The passes over a byte per call are several times faster as vector code.
ADD_SUPPORTED_FLAGS([SPEED_CFLAGS], [-ftree-vectorize])
AC_SUBST([SPEED_CFLAGS])
AC_CHECK_DECLS([MADV_HUGEPAGE], [], [], [[#include <sys/mman.h>]])
AC_CHECK_DECLS([M_ARENA_MAX], [], [], [[#include <malloc.h>]])

AC_SEARCH_LIBS([floor], [m])
PKG_CHECK_MODULES([DEPS], [libxml-2.0 libpcre2-8 zlib libarchive yajl libxxhash libmd libutf8proc])

dnl Upstream's yajl.pc names the folder yajl/ itself, but its headers include <yajl/...>.
yajl_includedir=`$PKG_CONFIG --variable=includedir yajl`
AS_CASE([$yajl_includedir], [*/yajl], [DEPS_CFLAGS="$DEPS_CFLAGS -I${yajl_includedir%/yajl}"])

AS_IF([test $is_windows = yes], [
    CURSES_CPPFLAGS='-I$(srcdir)/tui/terminal/windows'
], [
    PKG_CHECK_MODULES([CURSES], [ncursesw])
    dnl ncurses asks for an older X/Open level than ours, so take only its include path.
    CURSES_CPPFLAGS="-DNCURSES_WIDECHAR=1 `$PKG_CONFIG --cflags-only-I ncursesw`"
])
AC_SUBST([CURSES_CPPFLAGS])

AC_ARG_WITH([libcurl], [AS_HELP_STRING([--without-libcurl], [leave out symbol servers])])
AS_IF([test "x$with_libcurl" != xno], [
    PKG_CHECK_MODULES([CURL], [libcurl],
        [CURL_CFLAGS="$CURL_CFLAGS -DHAVE_LIBCURL=1"],
        [AS_IF([test "x$with_libcurl" = xyes], [AC_MSG_ERROR([libcurl was not found])],
            [AC_MSG_WARN([libcurl was not found: symbol servers are left out])])])
])

dnl The C++ runtime's demangler is plain C, and only that object of its static library is linked.
AC_ARG_WITH([demangler], [AS_HELP_STRING([--without-demangler], [leave C++ names in pprof mangled])])
AS_IF([test "x$with_demangler" != xno], [
    AC_SEARCH_LIBS([__gcclibcxx_demangle_callback], [supc++],
        [AC_DEFINE([HAVE_ITANIUM_DEMANGLER], [1], [GCC's libsupc++ is linked.])],
        [AS_IF([test "x$with_demangler" = xyes], [AC_MSG_ERROR([libsupc++ was not found])],
            [AC_MSG_WARN([libsupc++ was not found: C++ names in pprof stay mangled])])])
])

AC_ARG_VAR([NOTICE_FILES], [for a static build, the absolute paths of the files library-versions and
    library-notices, which --version and `help licences' then print])

PKG_CHECK_MODULES([CHECK], [check], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "x$have_check" = xyes])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
