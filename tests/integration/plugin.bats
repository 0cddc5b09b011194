#!/usr/bin/env bats
# From --mpi-volume to the record, under Open MPI.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # jobs expand their own variables; jobs.bash sets job

load jobs

RING=./ring-openmpi4

setup_file() {
    build openmpi4 ring
    gcc -O2 -o "$WORK/touch-memory" "$PROGRAMS/touch-memory.c"
}

teardown() {
    configure
    kill -CONT "$(clusterctl pid mpiacctd)" 2>/dev/null || clusterctl start mpiacctd
}

spooled() {
    find "$CLUSTER_DIR"/hosts/n?/spool/mpiacct -name '*.record' | wc -l
}

flush_nodes() {
    clusterctl on n1 mpiacct-admin flush
    clusterctl on n2 mpiacct-admin flush
}

@test "srun: exact bytes, each rank on its node, through PMIx, as soon as srun returns" {
    step --mpi-volume=quiet "${FOUR_RANKS[@]}" $RING
    prints "$job|320000|320000" user mpiacct -j "$job" -X -nP --noconvert -o JobID,Sent,Received
    prints $'0|n1|pmix\n1|n1|pmix\n2|n2|pmix\n3|n2|pmix' \
        user mpiacct -j "$job.0" --ranks -nP -o Rank,Node,Source
    prints "$(sort <<<"$output")" show "$job" Rank,Node --ranks
    prints 'MPI_Sendrecv|40|320000' show "$job" Function,Calls,Sent --calls
    prints "ring-openmpi4|Open MPI $(mpi_version openmpi4)" show "$job" Program,MPILibrary -X
}

@test "a batch job's steps inherit the option, also with --export=NONE" {
    local what ring="/usr/bin/env HOME=$WORK $RING" # Open MPI 5 does not start without HOME
    for what in ALL NONE; do
        batch "srun $ring; srun $ring" --mpi-volume --export $what "${FOUR_RANKS[@]}"
        ring_counted 8
        holds '[.ranks[].source] == [range(8) | "pmix"]' "$job" --ranks
        holds '.jobs[0].total_cpu > 0' "$job.batch"
    done
}

@test "#SBATCH and salloc take the option, and a step can opt out" {
    printf '%s\n' '#!/bin/sh' '#SBATCH --mpi-volume=detail,quiet -N2 --ntasks-per-node=2 -o %j.out' \
        "srun $RING" 'srun --mpi-volume=off env' >"$WORK/job.sh"
    job=$(user sbatch --parsable job.sh)
    eventually job_is_over "$job"
    prints $'0|10\n1|10\n2|10\n3|10' show "$job" Rank,Calls --calls
    run -1 grep -i -e mpiacct.so -e ^MPIACCT -e _MOUNT -e ASAN "$WORK/$job.out"
    not_recorded "$job.1"

    job=$(next_job)
    user salloc --mpi-volume "${FOUR_RANKS[@]}" srun $RING
    ring_counted 4
}

@test "PMIx alone serves when the ledger cannot be handed over" {
    configure RunDir=/proc/nowhere
    step --mpi-volume=quiet "${FOUR_RANKS[@]}" $RING
    ring_counted 4
    holds 'all(.ranks[]; .source == "pmix" and .total_cpu > 0 and .max_rss > 0)' "$job" --ranks
    clusterctl log slurmd-n1 | grep 'mpiacct: cannot make the socket /proc/nowhere/'
}

@test "the ledger serves where PMIx has nothing, with the same numbers" {
    batch "mpirun.openmpi $RING" --mpi-volume "${FOUR_RANKS[@]}"
    ring_counted 4
    holds 'all(.ranks[]; .source == "ledger")' "$job" --ranks
}

@test "a file size limit neither kills a rank nor loses it" {
    step --mpi-volume=quiet --ntasks 1 sh -c "ulimit -f 1000; exec $RING"
    ring_counted 1
}

@test "a rank that waits has the MPI time, and one that sleeps has no CPU time" {
    step --mpi-volume=quiet --nodes 2 $RING late
    holds '.ranks[1].mpi_time >= 1.98 and .ranks[1].mpi_time <= .ranks[1].rank_time and
        .ranks[0].rank_time - .ranks[0].mpi_time >= 2 and .ranks[0].total_cpu < 0.3' "$job" --ranks
}

@test "each task of a program without MPI gets its own CPU time and peak memory" {
    local wrap
    for wrap in exec '' 'exec 3>&1;'; do
        step --mpi-volume=quiet --nodes 1 --ntasks 3 sh -c "$wrap ./touch-memory; exit"
        holds '[.ranks[].max_rss / 1048576 / 50 | floor] == [4, 3, 2] and
            all(.ranks[]; .total_cpu >= 0.2 and .total_cpu < 1 and .sent == null)' "$job" --ranks
    done
}

@test "a wrong word is refused at submission, with the valid ones" {
    local before command
    before=$(next_job)
    for command in 'srun true' 'salloc true' 'sbatch --wrap true'; do
        read -ra command <<<"$command"
        run ! user "${command[0]}" --mpi-volume=detial "${command[@]:1}"
        [[ $output == *'no word "detial": the words are detail, '*off* ]]
    done
    prints "$before" next_job
}

@test "without the option a step has nothing of ours and leaves no record" {
    step env
    [[ ${output,,} != *mpiacct.so* && $output != *MPIACCT_* ]]
    not_recorded "$job"
}

@test "Measure=all measures every job but those that are excluded or say off" {
    local setting
    configure Measure=all Partitions=other,main ExcludeUsers=user2 ExcludePrograms=other
    step --ntasks 2 $RING
    ring_counted 2
    step --mpi-volume=off --ntasks 2 $RING
    not_recorded "$job"
    for setting in Partitions=other ExcludeUsers=user1 ExcludePrograms=ring-openmpi4; do
        configure Measure=all "$setting"
        step $RING
        not_recorded "$job"
    done
    step sh -c $RING
    prints '|ring-openmpi4 is in ExcludePrograms' show "$job" Sent,Note --ranks
}

@test "Measure=none accepts the option and measures nothing" {
    configure Measure=none
    step --mpi-volume $RING
    not_recorded "$job"
}

@test "a bad configuration line is logged, and the step is measured all the same" {
    configure Mesure=all
    step --mpi-volume=quiet --nodelist n2 $RING
    clusterctl log slurmd-n2 | grep 'mpiacct: .*mpiacct.conf:[0-9]*: unknown key "Mesure"'
    refuses 'mpiacct.conf:[0-9]+: unknown key "Mesure"' mpiacct-admin flush
    configure
    ring_counted 1
}

@test "a spool that cannot be written loses nothing while the collector is up" {
    configure SpoolDir=/proc/nowhere
    step --mpi-volume=quiet $RING
    ring_counted 1
}

@test "with the collector stopped a record waits for the node's next step, measured or not" {
    local option first
    for option in --mpi-volume=quiet --mpi-volume=off; do
        clusterctl stop mpiacctd
        step --mpi-volume=quiet "${FOUR_RANKS[@]}" $RING
        first=$job
        prints 2 spooled
        clusterctl start mpiacctd
        not_recorded "$first"
        step "$option" --nodes 2 true
        eventually prints 0 spooled
        job=$first ring_counted 4
    done
}

@test "mpiacct-admin flush delivers once, and sets a corrupt file aside" {
    local spool=$CLUSTER_DIR/hosts/n1/spool/mpiacct
    clusterctl stop mpiacctd
    step --mpi-volume=quiet "${FOUR_RANKS[@]}" $RING
    refuses 'cannot reach the collector at head:6821' clusterctl on n1 mpiacct-admin flush
    cp "$spool"/*.record "$spool/again.record"
    clusterctl start mpiacctd
    prints $'2 records delivered\n1 record delivered' flush_nodes
    ring_counted 4

    head -c 40 /dev/zero >"$spool/cut.record"
    run -1 clusterctl on n1 mpiacct-admin flush
    [[ $output == *'1 corrupt record set aside'* && -e $spool/cut.record.bad ]]
    prints 0 spooled
}

@test "a silent collector is tried by one step, and the next only spools" {
    kill -STOP "$(clusterctl pid mpiacctd)"
    step --mpi-volume=quiet --nodelist n1 $RING
    step --mpi-volume=quiet --nodelist n1 $RING
    clusterctl log slurmd-n1 | grep 'mpiacct: no answer from the collector'
    clusterctl log slurmd-n1 | grep 'mpiacct: the collector was silent'
    kill -CONT "$(clusterctl pid mpiacctd)"
    flush_nodes
    ring_counted 1
    job=$((job - 1)) ring_counted 1
}

@test "plain sacct shows a real job's summary" {
    step --mpi-volume=quiet "${FOUR_RANKS[@]}" $RING
    eventually bash -c "sacct -a -j $job -X -o SystemComment%200 | grep '\"ranks\":4,.*\"sent\":320000'"
}

@test "after all that no node is drained, and nothing of ours is left on one" {
    eventually prints idle sinfo --noheader --format %T
    eventually prints '' find "$CLUSTER_DIR"/hosts/n?/run/mpiacct -mindepth 1 ! -name board
}

@test "the plugin exports only SPANK's symbols" {
    nm --dynamic --defined-only "$CLUSTER_DIR/mpiacct/lib/slurm/spank_mpiacct.so" >"$BATS_TEST_TMPDIR/symbols"
    grep -q slurm_spank_init "$BATS_TEST_TMPDIR/symbols"
    run -1 grep -vE ' (slurm_spank_[a-z_]+|(spank_)?plugin_(name|type|version))$' "$BATS_TEST_TMPDIR/symbols"
}
