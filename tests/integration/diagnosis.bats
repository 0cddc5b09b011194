#!/usr/bin/env bats
# --explain, --html, srun's last line and mpiacct-stat, on real jobs.
# shellcheck disable=SC2030,SC2031,SC2154 # each test sets its own job; run sets stderr

load jobs

AILING=./ailing-openmpi4
LINE='^mpiacct: 2 ranks, ~?[0-9.]+% in MPI, 156 KiB sent, balance [01]\.[0-9]+; more: mpiacct -j '

# The healthy job has to outlast a slow start-up, so it sleeps beside the other tests.
setup_file() {
    build openmpi4 ailing
    build openmpi4 ring
    start_batch "srun $AILING healthy 20" --mpi-volume --nodes 2
    export HEALTHY=$job
}

teardown() {
    configure
}

# judged JOB VERDICT
judged() {
    run -0 user mpiacct -j "$1" --explain
    prints "$2" sed -n 's/^Verdict: *//p' <<<"$output"
}

# earns VERDICT SRUN_ARGUMENT...
earns() {
    step --quiet --mpi-volume=quiet "${@:2}"
    judged "$job" "$1"
}

# says PATTERN COMMAND...: its output has a line that matches.
says() {
    "${@:2}" 2>&1 | grep -E -- "$1"
}

@test "one rank with more work is imbalance, and a whole node's is a slow node" {
    earns 'load imbalance' "${FOUR_RANKS[@]}" $AILING imbalance 3
    [[ $output =~ 'Busiest rank:'\ +'1 on n1' ]]
    earns 'one slow node' "${FOUR_RANKS[@]}" $AILING slow-node 3
    [[ $output == *'Every rank on n2 '* ]]
}

@test "each way to lose time in MPI earns its verdict" {
    earns 'many tiny messages' -N1 -n2 $AILING tiny 2
    earns 'time in point-to-point calls' -N1 -n2 $AILING large 2
    earns 'time in collectives' -N1 -n2 $AILING collective 2
    earns 'MPI-IO' -N1 -n2 $AILING file-io 2
}

@test "a short run is start-up cost, and ranks on one core are found" {
    local cpu
    earns 'start-up cost' -n2 $AILING start-up 0
    cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
    earns 'ranks sharing a core' -N1 -n3 taskset -c "$cpu" $AILING spin 3
}

@test "a healthy program earns none" {
    eventually job_is_over "$HEALTHY"
    judged "$HEALTHY" 'nothing wrong'
}

@test "several jobs make a table, and one makes a web page" {
    says "^$HEALTHY +2 .* nothing wrong" mpiacct -j "$HEALTHY,$((HEALTHY + 1))" --explain
    user mpiacct -j "$HEALTHY" --html page.html
    grep -F '<title>Rank 1 on n2: ' "$WORK/page.html"
    refuses 'draws one job' mpiacct -j "$HEALTHY,$((HEALTHY + 1))" --html -
    refuses 'cannot write /dev/full' mpiacct -j "$HEALTHY" --html /dev/full
    refuses 'no record of 999' mpiacct -j 999 --explain
    refuses 'name it with -j' mpiacct --explain
    refuses 'no other view' mpiacct -j "$HEALTHY" --explain --json
}

@test "srun ends with one line, and keeps its status" {
    job=$(next_job)
    run -3 --separate-stderr user srun --quiet --mpi-volume -n2 sh -c './ring-openmpi4; exit 3'
    [[ ${stderr##*$'\n'} =~ $LINE$job\.0\ --explain$ ]]
    # The reader of stderr has left by the time of the line.
    # shellcheck disable=SC2016
    prints 0 user bash -c 'srun --quiet --mpi-volume sleep 0.2 2>&1 | true; echo "${PIPESTATUS[0]}"'
}

@test "a batch job's srun prints it, and mpirun's does not" {
    batch "srun ./ring-openmpi4; mpirun.mpich true" --mpi-volume --nodes 2
    eventually prints "$job.1" show "$job.1" JobID
    run -0 grep mpiacct "$WORK/$job.out"
    [[ $output =~ $LINE$job\.0\ --explain$ ]]
}

@test "there is no line unless the user asked for it" {
    step --mpi-volume=quiet true
    step --mpi-volume=off true
    configure Measure=all
    step true
    eventually prints 1 show "$job" NTasks -X
}

@test "mpiacct-stat shows the rank that the others wait for, until the job ends" {
    restart_collector PrivateData=jobs
    configure MinSnapshotInterval=1
    start_batch "srun $AILING straggler 0" --mpi-volume=interval=1 "${FOUR_RANKS[@]}"
    eventually says '^ +MPI_Allreduce +3 .* 0-1,3$' user mpiacct-stat -j "$job"
    says '^ +\(outside MPI\) +1 +2 on n2$' user mpiacct-stat "$job.0"
    prints "$job.0|4|RUNNING" user mpiacct-stat -j "$job" -nP -o JobID,Messages,State
    eventually prints "$job.batch"$'\n'"$job.0" user mpiacct-stat -a -j "$job" -nP -o JobID
    refuses "no record of $job" as user2 mpiacct-stat -j "$job"
    says "$job is still running: its latest figures are [0-9]+ s old" mpiacct -j "$job"

    user mpiacct-stat -j "$job" --watch=1 &>"$BATS_TEST_TMPDIR/watch" &
    eventually awk '/^Step:/ { n++ } END { exit n < 2 }' "$BATS_TEST_TMPDIR/watch"
    touch "$WORK/go"
    wait $!
    grep 'no measured step is running' "$BATS_TEST_TMPDIR/watch"
    eventually prints no show "$job" Partial -X
}

@test "a collector that is silent or away leaves no trace in srun" {
    local collector
    collector=$(clusterctl pid mpiacctd)
    kill -STOP "$collector"
    step --mpi-volume true
    kill -CONT "$collector"
    clusterctl stop mpiacctd
    step --mpi-volume true
}
