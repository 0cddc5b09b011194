# For the tests that run the programs of tests/cases, in the current directory.

CASES=$BATS_TEST_DIRNAME/../cases

cases() {
    /usr/bin/python3 -X pycache_prefix="$BATS_FILE_TMPDIR" "$CASES" "$@"
}

# prepare LIBRARY LANGUAGE [OPTION...]: write the program, and set the array PROGRAM to its command.
prepare() {
    mpi_require "$1"
    [[ $2 != mpi4py ]] || mpi_require "$1" python
    cases write "$(mpi_backend "$1")" "${@:2}" >left-out
    sed 's/: .*//; s/^/#   /' left-out >&3
    PROGRAM=("$PWD/cases")
    case $2 in
    c | c++) mpi_compile "$1" cases cases.c* -w ;;
    mpi4py) PROGRAM=("$(mpi_tool "$1" python)" -m mpi4py "$PWD/cases.py") ;;
    *)
        mpi_compile "$1" mixed.o "$CASES/frames/mixed.c" -c
        mpi_compile "$1" cases cases.f90 mixed.o -w -fallow-argument-mismatch -ffree-line-length-0
        ;;
    esac
}

# counted LIBRARY [detail]: run the program on this host, and check its counts.
counted() {
    local place=$PWD/${2:-default}
    mkdir "$place"
    gcc -shared -fPIC -o "$place/yield.so" "$CASES/yield.c"
    mpi_launcher "$1"
    env --chdir "$place" TMPDIR="$place" LD_PRELOAD="$place/yield.so" \
        OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_osc=^ucx,pt2pt \
        timeout --kill-after 5 60 mpiacct-run "--mpi-volume${2:+=$2}" --db db -- \
        "${MPIRUN[@]}" -n 3 "${PROGRAM[@]}" >"$place/output" </dev/null || return
    ! show 1 Note --ranks --db "$place/db" | grep MPI_Init || return
    cases check ${2:+--$2} "$place/output" mpiacct --db "$place/db" -j 1
}
