#!/usr/bin/env bats
# The unit tests, the back end, the plugin and the commands under AddressSanitizer and UBSan.
# shellcheck disable=SC2153,SC2154 # jobs.bash sets PROGRAMS and job, and run sets stderr

load jobs
load cases

TOP=$(realpath "$BATS_TEST_DIRNAME/../..")
SANITIZED=$TOP/build/sanitized
SANITIZED_MPIS="mpich4 ${MORE_SANITIZED_MPIS-}"
SHIM=$BATS_FILE_TMPDIR$CLUSTER_DIR/mpiacct/lib/mpiacct/libmpiacct.so
SANITIZE=('-fsanitize=address,undefined' -fno-sanitize-recover=all)

setup_file() {
    mkdir -p "$SANITIZED"
    cd "$SANITIZED" || return
    "$TOP/configure" --quiet --prefix="$CLUSTER_DIR/mpiacct" CFLAGS="-O0 ${SANITIZE[*]}"
    # shellcheck disable=SC2016 # make expands it
    make --silent --file Makefile --file - generated <<<'generated: $(BUILT_SOURCES)'
    make --silent check-programs accounting/cli/mpiacct{,-run} spank/spank_mpiacct.la
    # The back ends are added to the shim as an administrator would add one.
    local library
    for library in $SANITIZED_MPIS; do
        make --silent install-mpi MPICC="$(mpi_tool "$library" mpicc)" DESTDIR="$BATS_FILE_TMPDIR"
    done
    install "$TOP/build/pmpi/libmpiacct.so" "$SHIM"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export MPIACCT_DB=$BATS_TEST_TMPDIR/db
    PATH=$SANITIZED/accounting/cli:$PATH
    mpi_launcher mpich4
}

# sanitized RANKS PROGRAM: it is measured by the sanitized back end, and nothing is reported.
sanitized() {
    run -0 --separate-stderr timeout 120 mpiacct-run --mpi-volume=quiet,detail -- "${MPIRUN[@]}" -n "$1" \
        env LD_PRELOAD="$SHIM" UCX_MEM_EVENTS=no ASAN_OPTIONS=detect_leaks=0 "$2"
    prints '' printf %s "$stderr"
}

runtimes() {
    echo "$(gcc -print-file-name=libasan.so):$(gcc -print-file-name=libubsan.so)"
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

@test "the table of cases and an erroneous program" {
    local library preload=(env LD_PRELOAD="$(runtimes):$SHIM:./yield.so"
        UCX_MEM_EVENTS=no ASAN_OPTIONS=detect_leaks=0)
    for library in $SANITIZED_MPIS; do
        mkdir "$BATS_TEST_TMPDIR/$library"
        cd "$BATS_TEST_TMPDIR/$library"
        prepare "$library" c
        PROGRAM=("${preload[@]}" "${PROGRAM[@]}")
        ASAN_OPTIONS=verify_asan_link_order=0 counted "$library"
        mpi_compile "$library" default/erroneous "$PROGRAMS/erroneous.c" -w
        env --chdir default mpiacct-run "${MPIRUN[@]}" -n 1 "${preload[@]}" ./erroneous >/dev/null
    done
}

@test "the plugin in slurmstepd: PMIx, ledgers, snapshots, a killed rank and the spool" {
    local node reports=$CLUSTER_DIR/log/sanitizer
    unset MPIACCT_DB
    cd "$WORK"
    install "$SANITIZED/spank/.libs/spank_mpiacct.so" "$CLUSTER_DIR/bin"
    for node in n1 n2; do
        clusterctl stop slurmd-$node
        clusterctl on $node mount --no-mtab --bind "$CLUSTER_DIR/bin/spank_mpiacct.so" \
            "$CLUSTER_DIR/mpiacct/lib/slurm/spank_mpiacct.so"
        LD_PRELOAD=$(runtimes) ASAN_OPTIONS=detect_leaks=0:log_path=$reports \
            UBSAN_OPTIONS=log_path=$reports clusterctl start slurmd-$node
    done
    configure MinSnapshotInterval=1
    build openmpi4 ring
    build mpich4 ring
    step grep -q __asan_init "$CLUSTER_DIR/mpiacct/lib/slurm/spank_mpiacct.so"

    step --mpi-volume=quiet,detail,interval=1 "${FOUR_RANKS[@]}" ./ring-openmpi4 late
    eventually prints '4|320000' show "$job" Ranks,Sent -X
    holds 'all(.ranks[]; .source == "pmix")' "$job" --ranks
    clusterctl stop mpiacctd
    job=$(next_job)
    run ! user srun --mpi-volume --mpi=pmi2 --kill-on-bad-exit --nodes 2 ./ring-mpich4 end=kill
    clusterctl start mpiacctd
    for node in n1 n2; do
        clusterctl on $node mpiacct-admin flush
    done
    ring_counted 2
    prints '' find "$CLUSTER_DIR/log" -name 'sanitizer*' -exec cat {} +
}
