#!/usr/bin/env bats
# The examples of docs/questions.md, under Slurm and under mpiacct-run.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # jq expands its own variables; jobs.bash and run set the others

load jobs

EXAMPLES=$BATS_TEST_DIRNAME/../../examples

# example LIBRARY NAME: as NAME-LIBRARY in user1's home.
example() {
    mpi_compile "$1" "$WORK/$2-$1" "$EXAMPLES/$2.c" "${MPIACCT_FLAGS[@]}"
}

setup_file() {
    local name
    read -ra MPIACCT_FLAGS < <(pkg-config --cflags --libs mpiacct)
    for name in counters broadcast times late-sender exchange; do
        example openmpi4 "$name"
    done
    example mpich4 broadcast
    ! mpi_present openmpi5 || example openmpi5 broadcast
    build openmpi4 ailing
    build openmpi4 misnested "${MPIACCT_FLAGS[@]}"
    mpi_compile openmpi4 "$WORK/counters-fortran" \
        "$(pkg-config --variable=includedir mpiacct)/mpiacct.f90" "$EXAMPLES/counters.f90" \
        -J "$BATS_FILE_TMPDIR"
    install --mode 644 "$EXAMPLES/counters.py" "$WORK"
}

setup() {
    mpi_launcher openmpi4
}

# in_slurm WORDS SRUN_ARGUMENT...: sets job, once all its records are in.
in_slurm() {
    unset MPIACCT_DB
    step "--mpi-volume=quiet,$1" "${@:2}"
    eventually prints no show "$job" Partial -X
}

# alone WORDS COMMAND...: under mpiacct-run. Sets job, and points mpiacct at its store.
alone() {
    job=1
    export MPIACCT_DB=$WORK/$RANDOM$RANDOM.db
    run -0 --separate-stderr user mpiacct-run --db "$MPIACCT_DB" "--mpi-volume=quiet,$1" -- "${@:2}"
}

# says PATTERN OPTION...: mpiacct's table for the job comes with such a remark.
says() {
    local remarks
    remarks=$(mpiacct -j "$job" "${@:2}" 2>&1 >/dev/null) && [[ $remarks =~ $1 ]] && return
    printf 'no remark matches "%s":\n%s\n' "$1" "$remarks"
    return 1
}

# Each step of two ranks sends 8,000 bytes in one message, and reduces 8.
counted_midway() {
    local n
    for n in 1 2 3; do
        prints "step $n: sent $((8008 * n)) ($((8 * n)) in MPI_Allreduce), received $((8008 * n)), messages $n" \
            cut --delimiter , --fields 1-3 <<<"${lines[n - 1]}"
    done
    [[ ${lines[2]} =~ \ ([0-9]+\.[0-9]+)\ s\ in\ MPI$ ]]
    holds ".ranks[0].mpi_time + 0.001 >= ${BASH_REMATCH[1]} and ${BASH_REMATCH[1]} > 0" "$job" --ranks
    prints $'solve|2|6|48048|48048|6\nsolve/halo|2|6|48000|48000|6' \
        show "$job" Region,Ranks,Entries,Sent,Received,Messages --regions
    holds '.regions | .[0].region_time >= .[1].region_time and all(.mpi_time > 0)' "$job" --regions
}

@test "a program reads its counters midway and marks regions, in C, Fortran and Python" {
    in_slurm detail --nodes 2 ./counters-openmpi4
    counted_midway
    prints $'0|solve|24024\n0|solve/halo|24000\n1|solve|24024\n1|solve/halo|24000' \
        show "$job" Rank,Region,Sent --regions
    in_slurm '' --ntasks 2 ./counters-fortran
    counted_midway
    says 'regions were not kept' --regions --ranks
    alone '' "${MPIRUN[@]}" -n 2 "$(mpi_tool openmpi4 python)" counters.py
    counted_midway
}

@test "the same programs run without mpiacct" {
    prints "$(printf 'step %d: nothing is counting\n' 1 2 3 1 2 3 1 2 3)" \
        user sh -c 'for program; do srun $program || exit; done' - \
        ./counters-openmpi4 ./counters-fortran "$(mpi_tool openmpi4 python) counters.py"
}

@test "misnested regions are reported and harm nothing" {
    alone '' "${MPIRUN[@]}" -n 1 ./misnested-openmpi4
    [[ $output == $'outer failed\nstray failed\nafter ended' ]]
    prints 8 show "$job" Sent -X
    holds '.regions | INDEX(.region) | .after.misnested == 0 and .after.sent == 4
        and .outer.sent == 4 and ."outer/inner".sent == 4
        and .outer.misnested + ."outer/inner".misnested > 0' "$job" --regions
    says 'region "stray" is misnested' --regions
    says 'region "open[^[:cntrl:]]+" is misnested' --regions
}

# force_broadcast ALGORITHM SEGMENT_SIZE
force_broadcast() {
    export OMPI_MCA_coll_tuned_use_dynamic_rules=1 OMPI_MCA_coll_tuned_priority=100
    export OMPI_MCA_coll_tuned_bcast_algorithm=$1 OMPI_MCA_coll_tuned_bcast_algorithm_segmentsize=$2
}

# internal FUNCTION [OPTION...]: bytes|messages
internal() {
    show "$job" Function,SentInternal,MessagesInternal --calls "${@:2}" | sed -n "s/^$1|//p"
}

# Open MPI's own count of internal bytes|messages in a run of the example.
reported_by_open_mpi() {
    user "${MPIRUN[@]}" -n 4 --mca pml_monitoring_enable 2 --mca pml_monitoring_enable_output 3 \
        --mca pml_monitoring_filename "$1" "./broadcast-$1" >/dev/null
    awk '$1 == "I" { bytes += $4; messages += $6 } END { print bytes "|" messages }' "$WORK/$1".*.prof
}

# Ten times, 65,536 bytes reach three ranks: straight from the root, or down a chain in quarters.
internal_traffic() {
    local whole=$((10 * 65536))
    mpi_require "$1"
    mpi_launcher "$1"

    force_broadcast 1 0
    in_slurm internal,detail "${FOUR_RANKS[@]}" "./broadcast-$1"
    [[ $output == "MPI_Bcast: the root handed in $whole bytes, and sent $((3 * whole)) in 30 messages" ]]
    prints "$((3 * whole))|30"$'\n0|0\n0|0\n0|0' internal MPI_Bcast --ranks
    prints "$((3 * 65536))|3" internal MPI_Ibcast
    prints '|' internal MPI_Sendrecv_replace
    [[ $(mpiacct -j "$job" --calls) == *SentInternal*MessagesInternal* ]]

    force_broadcast 3 16384
    alone internal,detail "${MPIRUN[@]}" -n 4 "./broadcast-$1"
    prints "$(printf '%s\n' "$whole|40"{,,} '0|0')" internal MPI_Bcast --ranks
    prints "$(reported_by_open_mpi "$1")" show "$job" SentInternal,MessagesInternal -X
}

@test "internal traffic follows the algorithm and matches Open MPI 4's own figures" {
    internal_traffic openmpi4
}

@test "internal traffic follows the algorithm and matches Open MPI 5's own figures" {
    internal_traffic openmpi5
}

stat_matches() {
    mpiacct-stat -j "$job" "${@:2}" | grep -E "$1"
}

# Between two ranks, each sends its part of a reduction as it is, in one message. Open MPI 5's
# han would add more.
@test "mpiacct-stat shows internal traffic while the program runs" {
    configure MinSnapshotInterval=1
    OMPI_MCA_coll=^han start_batch 'srun ./ailing-openmpi4 healthy 60' \
        --mpi-volume=internal,interval=1 --nodes 2
    eventually stat_matches '^ +MPI_Allreduce +[0-9]+ +([1-9][0-9]* B) +\1 +[1-9][0-9]*$'
    eventually stat_matches '^([1-9][0-9]*)\|\1$' -nP -o SentCollective,SentInternal
    scancel "$job"
    eventually job_is_over "$job"
    configure
}

internal_is_blank() {
    [[ $output == 'MPI_Bcast: internal traffic is not counted' ]]
    prints '|' internal MPI_Bcast
    says "internal traffic was not counted: .*$1" --calls
}

@test "internal traffic is blank with a reason under MPICH, or the user's own setting" {
    in_slurm internal --mpi pmi2 --ntasks 2 ./broadcast-mpich4
    internal_is_blank 'Open MPI'
    alone internal "${MPIRUN[@]}" -n 2 --mca pml_monitoring_enable 0 ./broadcast-openmpi4
    internal_is_blank monitoring
}

# Rank 0 spends 0.3 s in user mode and rank 1 as much in the kernel, while rank 2 waits in MPI.
times_are_known() {
    holds '.ranks | .[0].user_cpu >= 0.3 and .[1].system_cpu >= 0.3 and .[2].mpi_time > 0
        and .[0].rank_time - .[0].mpi_time >= 0.25 and all(.cpus == "'"$1"'")' "$job" --ranks --times
    holds '.nodes | all(.cpus == "'"$1"'" and .rank_time >= .mpi_time and .mpi_time > 0)
        and .[0].user_cpu >= 0.3 and .[0].system_cpu >= 0.3' "$job" --nodes --times
}

@test "ranks and nodes have their times and cores under mpirun" {
    local cpu
    cpu=$(awk -F '[^0-9]+' '/^Cpus_allowed_list/ { print $NF }' /proc/self/status)
    SLURM_MPI_TYPE=none batch "${MPIRUN[0]} taskset -c $cpu ./times-openmpi4" --mpi-volume=quiet \
        "${FOUR_RANKS[@]}"
    eventually prints $'0|n1\n1|n1\n2|n2\n3|n2' show "$job" Rank,Node --ranks
    times_are_known "$cpu"
    alone '' "${MPIRUN[@]}" -n 3 taskset -c "$cpu" ./times-openmpi4
    times_are_known "$cpu"
}

# A slow network takes 100 us and 10 ns a byte: under 0.7 ms for the five small messages, each of
# which is 50 ms late, and 0.67 s for the large one.
waiting_is_told_from_transfer() {
    holds '[.sizes[] | select(.size == 1024 and (.function | test("Recv|Waitall")))] | length == 2
        and all(.calls == 5 and .est_xfer < 0.0007 and .est_wait > 10 * .est_xfer
            and .least <= .mean and .mean <= .most)' "$job" --sizes "$@"
    holds '.sizes[] | select(.function == "MPI_Recv" and .size == 67108864)
        | .calls == 1 and .bytes == .size and .est_xfer >= ([.least, 0.67] | min)
            and .est_xfer > 0' "$job" --sizes "$@"
}

@test "a sender that is always late shows as waiting, and a large message as transfer" {
    in_slurm '' --nodes 2 ./late-sender-openmpi4
    waiting_is_told_from_transfer
    alone detail "${MPIRUN[@]}" -n 2 ./late-sender-openmpi4
    waiting_is_told_from_transfer --ranks
    holds '[.sizes[] | select(.function == "MPI_Waitall") | .rank] == [1]' "$job" --sizes --ranks
}

@test "100 MB within a node leave the wire nearly silent" {
    in_slurm '' --nodes 1 --ntasks 2 ./exchange-openmpi4
    holds '.nodes[0] | .sent_on_node == 1e8 and .sent_off_node == 0 and .sent_collective == 0
        and .net_sent != null and .net_sent < 1e6' "$job" --nodes --traffic
    says 'peers were not kept: use --mpi-volume=detail' --peers
    alone detail "${MPIRUN[@]}" -n 2 ./exchange-openmpi4
    holds '.jobs[0] | .sent_on_node == 1e8 and .net_sent != null and .net_sent < 1e6' "$job"
    prints $'0|1|50000000\n1|0|50000000' show "$job" Rank,Peer,Sent --peers
}

@test "100 MB across two nodes are on the wire, with a little more" {
    in_slurm '' --nodes 2 ./exchange-openmpi4
    [[ $output =~ sent\ ([0-9]+)\ bytes\ in\ [1-9] ]]
    ((BASH_REMATCH[1] > 50000000 && BASH_REMATCH[1] < 55000000))
    holds '.nodes | length == 2 and all(.sent_on_node == 0 and .sent_off_node == 5e7
        and ([.net_sent, .net_received] | all(. > 5e7 and . < 5.5e7)) and .net_packets_in > 0
        and .net_packets == .net_packets_in + .net_packets_out and .net_shared == false)' \
        "$job" --nodes
    prints $'|\n|' show "$job" NetSent,NetPackets --ranks
}

@test "the wire counts once under overlapping steps, and is marked on a shared node" {
    local other
    other=$(as user1 sbatch --parsable --output /dev/null --nodelist n2 --wrap 'sleep 60')
    eventually prints RUNNING squeue --noheader --jobs "$other" --format %T
    batch 'srun ./exchange-openmpi4' --mpi-volume=quiet --nodes 2 --ntasks 2
    scancel "$other"
    eventually holds '.jobs | length == 3 and .[0].partial == false' "$job"
    holds '.jobs | .[0].net_sent > 1e8 and .[0].net_sent < 1.1e8
        and .[1].net_sent + .[2].net_sent > 1.5e8' "$job"
    prints $'n1|no\nn2|yes' show "$job" Node,NetShared --nodes
    says 'shared a node with another job' --nodes --traffic
}

@test "peers are shown by rank, by node and as a heat map" {
    in_slurm detail "${FOUR_RANKS[@]}" ./counters-openmpi4
    prints "$(printf '%s|24000|3\n' '0|1|n1' '1|2|n2' '2|3|n2' '3|0|n1')" \
        show "$job" Rank,Peer,PeerNode,Sent,Messages --peers
    prints "$(printf '%s|24000\n' n{1,2}\|n{1,2})" show "$job" Node,PeerNode,Sent --peers --nodes
    prints "$(printf 'From rank %d to rank %d\n' 0 1 1 2 2 3 3 0)" \
        grep -o 'From rank . to rank .' <(mpiacct -j "$job" --html -)
}
