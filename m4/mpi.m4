# Finds the MPI libraries to build back ends for. Sets MPI_BACKENDS, and writes each one's compiler
# flags to pmpi/NAME/flags.
AC_DEFUN([MPIACCT_MPI], [
  AC_ARG_WITH([mpi],
    [AS_HELP_STRING([--with-mpi=MPICC,...],
      [also count the libraries of these compiler wrappers, besides those on PATH])])
  MPI_BACKENDS=

  mpiacct_add_backend() {
    described=$(CC=$CC "$srcdir/pmpi/describe-mpi" "$[1]" 2>&AS_MESSAGE_LOG_FD) || return 1
    name=${described%% *}
    case " $MPI_BACKENDS " in *" $name "*) return 0 ;; esac
    MPI_BACKENDS="$MPI_BACKENDS $name"
    AS_MKDIR_P(["pmpi/$name"])
    echo "${described#"$name"}" > "pmpi/$name/flags"
  }

  AC_MSG_CHECKING([for MPI libraries])
  for mpicc in $(echo "$with_mpi" | tr , ' '); do
    mpiacct_add_backend "$mpicc" ||
      AC_MSG_ERROR([$mpicc is not the compiler wrapper of a supported MPI: see config.log])
  done
  for mpicc in mpicc mpicc.openmpi mpicc.mpich mpicc_abi; do
    mpiacct_add_backend "$mpicc"
  done
  AC_MSG_RESULT([${MPI_BACKENDS:-none}])
  AS_IF([test -z "$MPI_BACKENDS"],
    [AC_MSG_ERROR([no MPI found: install libopenmpi-dev or give --with-mpi=MPICC])])
  AC_SUBST([MPI_BACKENDS])
])
