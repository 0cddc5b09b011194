# shellcheck shell=bash
# The MPI libraries that the tests cover, and how to build and start a program for each.
# Debian's are always there; scripts/install-mpis adds the others.

MPI_CACHE=/var/cache/mpiacct-tests

# A library has the name of its back end on Debian 12: on Debian 13, openmpi4 is Open MPI 5.
# In a tool's path, % stands for mpicc, mpicxx or mpifort.
# Relative paths start at MPI_CACHE, and - means that the library has no such thing.
MPI_TABLE='
name     srun wrappers           mpirun                  fortran                                    python
openmpi4 pmix /usr/bin/%.openmpi /usr/bin/mpirun.openmpi /usr/bin/gfortran                          /usr/bin/python3
mpich4   pmi2 /usr/bin/%.mpich   /usr/bin/mpirun.mpich   /usr/bin/gfortran                          mpich4/bin/python
openmpi5 pmix openmpi5/bin/%     openmpi5/bin/mpirun     /usr/bin/gfortran                          openmpi5/bin/python
mpich5   pmi2 mpich5/bin/%       mpich5/bin/mpirun       mpich5/bin/x86_64-conda-linux-gnu-gfortran mpich5/bin/python
abi1     pmi2 mpich5/bin/%_abi   mpich5/bin/mpirun       -                                          -
'

mpi_names() {
    awk 'NF && $1 != "name" { print $1 }' <<<"$MPI_TABLE"
}

# mpi_field LIBRARY COLUMN: fails if the table has nothing there.
mpi_field() {
    awk -v name="$1" -v column="$2" '
        $1 == "name" { for (i = 1; i <= NF; i++) place[$i] = i }
        $1 == name && $place[column] != "-" { print $place[column]; found = 1 }
        END { exit !found }' <<<"$MPI_TABLE"
}

# mpi_tool LIBRARY TOOL: the path of its mpicc, mpicxx, mpifort, mpirun, fortran or python.
# Fails if that is not installed.
mpi_tool() {
    local column=$2 path
    [[ $2 != mpi@(cc|cxx|fort) ]] || column=wrappers
    path=$(mpi_field "$1" "$column") || return
    [[ $path == /* ]] || path=$MPI_CACHE/$path
    path=${path/\%/$2}
    [[ -x $path ]] && echo "$path"
}

# mpi_present LIBRARY [TOOL]
mpi_present() {
    mpi_tool "$1" "${2:-mpicc}" >/dev/null
}

# mpi_require LIBRARY [TOOL]: skip the bats test without it.
mpi_require() {
    mpi_present "$@" || skip "$* is not installed; scripts/install-mpis needs micromamba"
}

# mpi_version LIBRARY: that of openmpi4 or mpich4, as the library's own mpirun gives it.
mpi_version() {
    "$(mpi_tool "$1" mpirun)" --version | grep --only-matching -E '[0-9]+(\.[0-9]+){2}' | head -n 1
}

# mpi_backend LIBRARY: the name of its back end on this machine.
mpi_backend() {
    [[ $1 == openmpi4 ]] && echo "openmpi$(mpi_version openmpi4 | cut -d . -f 1)" || echo "$1"
}

# The value for configure's --with-mpi.
mpi_wrappers() {
    local name
    for name in $(mpi_names); do
        mpi_tool "$name" mpicc || true
    done | paste --serial --delimiters ,
}

# mpi_compile LIBRARY OUTPUT SOURCE [ARGUMENT...]: SOURCE's ending (.c, .cpp or .f90) picks the
# language. The program finds its library with no help from the environment.
mpi_compile() {
    local library=$1 output=$2 wrapper compiler
    shift 2
    case $1 in
    *.c) wrapper=mpicc compiler=gcc ;;
    *.cpp) wrapper=mpicxx compiler=g++ ;;
    *) wrapper=mpifort compiler=$(mpi_tool "$library" fortran) || return ;;
    esac
    wrapper=$(mpi_tool "$library" "$wrapper") || return
    [[ $wrapper != "$MPI_CACHE"/* ]] || set -- "$@" "-Wl,-rpath,${wrapper%/bin/*}/lib"
    env {OMPI,MPICH}_{CC,CXX,FC}="$compiler" "$wrapper" -o "$output" "$@"
}

# mpi_launcher LIBRARY: set the array MPIRUN to its mpirun, for any user and any number of ranks.
mpi_launcher() {
    MPIRUN=("$(mpi_tool "$1" mpirun)") || return
    [[ $1 != openmpi* ]] || MPIRUN+=(--allow-run-as-root --oversubscribe --bind-to none)
}

# mpi_srun_type LIBRARY: the value for srun's --mpi.
mpi_srun_type() {
    mpi_field "$1" srun
}
