# Finds Slurm. Sets SLURM_CFLAGS, SLURM_LIBS and slurmconf.
AC_DEFUN([MPIACCT_SLURM], [
  slurmconf=/etc/slurm/slurm.conf
  AC_ARG_WITH([slurm], [AS_HELP_STRING([--with-slurm=PREFIX], [where Slurm is installed])],
    [SLURM_CFLAGS="-isystem $withval/include"
     SLURM_LIBS="-L$withval/lib -L$withval/lib64 -R$withval/lib -R$withval/lib64"
     AS_IF([test -f "$withval/etc/slurm.conf"], [slurmconf=$withval/etc/slurm.conf])])
  AC_SUBST([SLURM_CFLAGS])
  AC_SUBST([SLURM_LIBS], ["$SLURM_LIBS -lslurm"])

  saved_CPPFLAGS=$CPPFLAGS
  CPPFLAGS="$CPPFLAGS $SLURM_CFLAGS"
  AC_CHECK_HEADER([slurm/spank.h], [],
    [AC_MSG_ERROR([Slurm's headers are missing: install libslurm-dev or give --with-slurm])])
  CPPFLAGS=$saved_CPPFLAGS

  AC_ARG_WITH([slurm-conf],
    [AS_HELP_STRING([--with-slurm-conf=FILE],
      [slurm.conf where SLURM_CONF is not set @<:@that of --with-slurm, else /etc/slurm/slurm.conf@:>@])],
    [slurmconf=$withval])
  AC_SUBST([slurmconf])
])
