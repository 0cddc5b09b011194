#!/usr/bin/env bats
# An erroneous program meets the same errors as without mpiacct.

load jobs

BUT_WHAT_IS_LEFT='/^Waitall/s/, left.*//'

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export MPIACCT_DB=db
}

# same_errors LIBRARY [SED_SCRIPT]: the script takes out what may differ.
same_errors() {
    mpi_require "$1"
    mpi_compile "$1" erroneous "$PROGRAMS/erroneous.c" -w
    mpi_launcher "$1"
    timeout 60 "${MPIRUN[@]}" -n 2 ./erroneous >bare
    timeout 60 mpiacct-run "${MPIRUN[@]}" -n 2 ./erroneous >measured
    grep -q 'handled 1' bare
    diff <(sed "${2-}" bare) <(sed "${2-}" measured)
    holds '.jobs[0].received > 0 and .jobs[0].received < .jobs[0].sent' 1 -X
}

@test "errors in wait and test calls, openmpi4" { same_errors openmpi4; }
@test "errors in wait and test calls, openmpi5" { same_errors openmpi5; }
@test "errors in wait and test calls, mpich4" {
    same_errors mpich4 "$([[ $(mpi_version mpich4) == 4.0.* ]] || echo "$BUT_WHAT_IS_LEFT")"
}
@test "errors in wait and test calls, mpich5" { same_errors mpich5 "$BUT_WHAT_IS_LEFT"; }

@test "after an error handler has jumped out of MPI, time is the program's again" {
    mpi_compile mpich4 jump "$PROGRAMS/jump.c" -w
    mpiacct-run ./jump
    holds '.ranks[0] | .rank_time > 0.9 and .mpi_time < 0.25 and .last_call == null' 1 --ranks
    prints $'MPI_Barrier|2\nMPI_Send|2' sort <(show 1 Function,Calls --calls)
}
