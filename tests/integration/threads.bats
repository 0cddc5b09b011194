#!/usr/bin/env bats
# Threads and clocks.
# shellcheck disable=SC2016,SC2154 # jobs expand their own variables; jobs.bash sets job

load jobs

BUILD=$BATS_TEST_DIRNAME/../../build

setup_file() {
    build openmpi4 ring
    build openmpi4 threads -pthread
    mpi_compile openmpi4 "$WORK/accuracy" "$BATS_TEST_DIRNAME/../../bench/accuracy.c" -O2 \
        -I"$BATS_TEST_DIRNAME/../.."
}

@test "counts are exact when threads come and go and complete each other's requests" {
    local library
    for library in $(mpi_names); do
        mpi_present "$library" || continue
        build "$library" threads -pthread
        step --mpi-volume=quiet --mpi="$(mpi_srun_type "$library")" "./threads-$library"
        prints "$output" show "$job" Sent,Received,Messages -X
        show "$job" Function,Calls --calls | grep -x 'MPI_Irecv|28000'
    done
}

@test "a rank's MPI time is its busiest thread's, and the function table has all threads" {
    step --mpi-volume=quiet ./threads-openmpi4 wait
    holds '.ranks[0].mpi_time > 0.8 and .ranks[0].mpi_time <= .ranks[0].rank_time' "$job" --ranks
    holds '.calls[0].function == "MPI_Recv" and .calls[0].mpi_time > 1.6' "$job" --calls
}

@test "the threaded paths are clean under ThreadSanitizer" {
    local directory=$BATS_TEST_TMPDIR
    make --silent --directory "$BUILD" rank_dir="$directory" CFLAGS='-g -O1 -fsanitize=thread' \
        "$directory/mpi-mpich4.so"
    cp "$BUILD/pmpi/libmpiacct.so" "$directory"
    build mpich4 threads -g -fsanitize=thread -o "$directory/threads"
    # Its shadow memory needs the usual address layout, and UCX's memory hooks would crash it.
    run -0 --separate-stderr mpiacct-run --db "$directory/db" --mpi-volume=quiet -- \
        setarch --addr-no-randomize env LD_PRELOAD="$directory/libmpiacct.so" UCX_MEM_EVENTS=no \
        TSAN_OPTIONS=ignore_noninstrumented_modules=1:detect_deadlocks=0 "$directory/threads"
    prints '' printf %s "$stderr"
    prints "$output" show 1 Sent,Received,Messages -X --db "$directory/db"
}

# waited: rank 1 of `ring late` has its 2 s, and no time is out of bounds.
waited() {
    holds '.ranks[1].mpi_time >= 1.98 and all(.ranks[]; .mpi_time <= .rank_time and .rank_time < 60)' \
        "$@" --ranks
}

@test "a wall clock that is stepped back changes no time" {
    gcc -D_GNU_SOURCE -DSTEPPED_CLOCK -shared -fPIC -o "$WORK/stepped.so" "$PROGRAMS/bystanders.c"
    mpi_launcher mpich4
    build mpich4 ring
    run -0 user env LD_PRELOAD="$WORK/stepped.so" mpiacct-run "${MPIRUN[@]}" -n 2 ./ring-mpich4 late
    waited 1 --db "$WORK/mpiacct.db"
    holds '.jobs[0].elapsed_raw >= 2' 1 -X -o ElapsedRaw --db "$WORK/mpiacct.db"
}

@test "without a cycle counter that the kernel trusts, the kernel's clock serves" {
    local source=/sys/devices/system/clocksource/clocksource0/current_clocksource
    echo hpet >"$CLUSTER_DIR/etc/clocksource"
    clusterctl on n2 mount --no-mtab --bind "$CLUSTER_DIR/etc/clocksource" $source
    step --mpi-volume=quiet --nodes 2 ./ring-openmpi4 late
    clusterctl on n2 umount --no-mtab $source
    waited "$job"
}

@test "millions of calls a second are sampled, except with detail or without the kernel's tick" {
    local db=$BATS_TEST_TMPDIR/db program=("$WORK/accuracy" only-short-calls 1)
    mpi_launcher openmpi4
    mpiacct-run --db "$db" -- "${MPIRUN[@]}" -n 1 "${program[@]}"
    mpiacct-run --db "$db" --mpi-volume=detail -- "${MPIRUN[@]}" -n 1 "${program[@]}"
    unshare --time --fork --monotonic 1000 mpiacct-run --db "$db" -- "${MPIRUN[@]}" -n 1 "${program[@]}"
    holds '[.jobs[].sampled] == [true, false, false] and all(.jobs[]; .calls > 1000000)' \
        1,2,3 -X --db "$db"
}
