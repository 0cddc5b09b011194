AC_PREREQ([2.69])
AC_INIT([mpiacct], [0.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

# The collector's unit may write to /var/lib/mpiacct, whatever the prefix.
AS_IF([test "$localstatedir" = '${prefix}/var'], [localstatedir=/var])

AC_PROG_CC
AM_PROG_AS
AM_PROG_AR
AC_PROG_AWK
AC_PROG_LN_S
LT_INIT([disable-static])

PKG_CHECK_MODULES([PROTOBUF], [libprotobuf-c])
PKG_CHECK_MODULES([MUNGE], [munge])
PKG_CHECK_MODULES([MD], [libmd])
PKG_CHECK_MODULES([PMIX], [pmix])
PKG_CHECK_MODULES([JSON], [json-c])
PKG_CHECK_MODULES([SQLITE], [sqlite3])
PKG_CHECK_MODULES([MARIADB], [libmariadb])
PKG_CHECK_MODULES([GLIB], [glib-2.0])
PKG_CHECK_MODULES([ZSTD], [libzstd])
PKG_CHECK_MODULES([EVENT], [libevent_core libevent_pthreads])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [AC_MSG_NOTICE([make check needs cmocka])])

AC_ARG_VAR([PROTOC_C], [the protobuf-c compiler])
AC_CHECK_PROGS([PROTOC_C], [protoc-c protoc])
AS_IF([test -z "$PROTOC_C"], [AC_MSG_ERROR([protoc-c is missing: install protobuf-c-compiler])])

AS_CASE([$host_cpu], [x86_64 | aarch64], [],
  [AC_MSG_ERROR([mpiacct runs on x86_64 and aarch64, not on $host_cpu])])
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])

MPIACCT_SLURM
MPIACCT_MPI

AC_CONFIG_FILES([Makefile pmpi/mpiacct.pc])
AC_OUTPUT
