#!/usr/bin/env bats
# What we know of a handle ends with it.

load jobs

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export MPIACCT_DB=db
}

prepare() {
    mpi_require "$1"
    mpi_compile "$1" handles "$PROGRAMS/handles.c" -O2
    mpi_launcher "$1"
}

# each_rank_has LIBRARY HOW FIELDS VALUES
each_rank_has() {
    prepare "$1"
    timeout 60 mpiacct-run "${MPIRUN[@]}" -n 2 ./handles "$2"
    prints "$4"$'\n'"$4" show 1 "$3" --ranks
}

@test "a session may get the handles that an earlier one has left, mpich5" {
    each_rank_has mpich5 one-after-another Sent,Received '1010|2010'
}

@test "a session may get the handles that an earlier one has left, openmpi5" {
    # With UCX, its second session crashes without mpiacct too.
    OMPI_MCA_pml=ob1 each_rank_has openmpi5 one-after-another Sent,Received '1010|2010'
}

@test "peers are known when the first of two sessions has ended" {
    each_rank_has mpich4 overlapping SentOnNode,SentOffNode '100|0'
}

@test "75,000 communicators, one after another, take no more than 512 KiB" {
    local bare measured
    prepare openmpi4
    bare=$("${MPIRUN[@]}" -n 1 ./handles churn)
    measured=$(mpiacct-run "${MPIRUN[@]}" -n 1 ./handles churn)
    prints '7575000|7500000' show 1 Sent,SentOnNode -X
    echo "the heap grew by $measured KiB, and without us by $bare"
    ((measured - bare <= 512))
}
