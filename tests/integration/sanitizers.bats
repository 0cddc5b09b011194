#!/usr/bin/env bats
# The unit tests, the back end and the commands under AddressSanitizer and UBSan.
# shellcheck disable=SC2154 # run sets stderr

load jobs

TOP=$(realpath "$BATS_TEST_DIRNAME/../..")
SANITIZED=$TOP/build/sanitized
SANITIZE=('-fsanitize=address,undefined' -fno-sanitize-recover=all)

setup_file() {
    mkdir -p "$SANITIZED"
    cd "$SANITIZED" || return
    "$TOP/configure" --quiet --prefix="$CLUSTER_DIR/mpiacct" CFLAGS="-O0 ${SANITIZE[*]}"
    make --silent common/record.pb-c.c accounting/store/query.pb-c.c
    make --silent check-programs accounting/cli/mpiacct{,-run} pmpi/{libmpiacct,mpi-mpich4}.so
}

setup() {
    export MPIACCT_DB=$BATS_TEST_TMPDIR/db
    PATH=$SANITIZED/accounting/cli:$PATH
    mpi_launcher mpich4
}

# sanitized RANKS PROGRAM: it is measured by the sanitized back end, and nothing is reported.
sanitized() {
    run -0 --separate-stderr timeout 120 mpiacct-run --mpi-volume=quiet,detail -- "${MPIRUN[@]}" -n "$1" \
        env LD_PRELOAD="$SANITIZED/pmpi/libmpiacct.so" UCX_MEM_EVENTS=no ASAN_OPTIONS=detect_leaks=0 "$2"
    prints '' printf %s "$stderr"
}

@test "the unit tests" {
    local program
    for program in $(make --silent --directory "$SANITIZED" print-unit-tests); do
        # That one is only arithmetic, and slow without optimisation.
        [[ $program == */timing ]] || "$SANITIZED/$program"
    done
}

@test "threads and 20,000 requests, and every view of the result" {
    local view
    build mpich4 threads "${SANITIZE[@]}"
    sanitized 1 "$WORK/threads-mpich4"
    prints "$output" show 1 Sent,Received,Messages -X
    for view in --ranks --nodes --runs --calls --sizes --peers --regions --explain --json; do
        mpiacct -j 1 $view
    done
}
