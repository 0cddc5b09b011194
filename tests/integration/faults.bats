#!/usr/bin/env bats
# What docs/faults.md promises. The full length, for a quiet machine:
#   FAULTS=full scripts/cluster bats tests/integration/faults.bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # jobs expand their own variables; jobs.bash sets job

load site
load load

RING=./ring-openmpi4
SPOOL=$CLUSTER_DIR/hosts/n1/spool/mpiacct
RUN_DIR=$CLUSTER_DIR/hosts/n1/run/mpiacct
MUNGE=$CLUSTER_DIR/home/munge
FIXTURES=$BATS_TEST_DIRNAME/../fixtures

setup_file() {
    build openmpi4 ring
    install_sender
    cp "$STACK" "$STACK.original"
}

setup() {
    LOG_START=$(clusterctl log slurmd-n1 | wc -l)
    STAND_INS=()
}

teardown() {
    stop_load
    ((${#STAND_INS[@]} == 0)) || kill -KILL "${STAND_INS[@]}" 2>/dev/null || true
    clusterctl kill mpiacctd
    configure
    cp "$STACK.original" "$STACK"
    forget_silence
    rm -f "$CLUSTER_DIR"/hosts/n?/{spool/mpiacct/*,run/mpiacct/lost-records}
    clusterctl start mpiacctd
}

# logged PATTERN: on n1, since the test began.
logged() {
    clusterctl log slurmd-n1 | tail -n "+$((LOG_START + 1))" | grep -E "mpiacct: .*$1"
}

freeze_collector() {
    kill -STOP "$(clusterctl pid mpiacctd)"
}

thaw_collector() {
    kill -CONT "$(clusterctl pid mpiacctd)"
}

# stand_in COMMAND...: a server that runs until the test ends.
stand_in() {
    "$@" &>>"$BATS_TEST_TMPDIR/stand-ins" 3>&- &
    STAND_INS+=($!)
    disown
}

listens_on() {
    [[ $(clusterctl on "$1" ss --no-header --listening --tcp 'sport = 6821') ]]
}

# another_collector HOST KEY=VALUE...
another_collector() {
    printf '%s\n' "Include $CONF" "${@:2}" >"$ETC/$1.conf"
    stand_in clusterctl on "$1" clusterctl as mpiacct env "MPIACCT_CONF=$ETC/$1.conf" mpiacctd -D
    eventually listens_on "$1"
}

n1_step() {
    step --mpi-volume=quiet --nodelist n1 "$@"
}

n1_flush() {
    clusterctl on n1 mpiacct-admin flush
}

# spool_steps COUNT: leaves that many records of one rank in n1's spool. Sets first and job.
spool_steps() {
    clusterctl stop mpiacctd
    first=$(next_job)
    for _ in $(seq "$1"); do n1_step $RING; done
    clusterctl start mpiacctd
    prints "$1" spooled
}

# --- The collector

# Sends the next 20 made-up jobs until all are acknowledged, so that most kills fall on a write.
stream() {
    local next=$((1000000 + 20 * $(wc -l <"$BATS_TEST_TMPDIR/stream")))
    until send-record --job $next --jobs 20 >/dev/null; do sleep 0.02; done
    seq -s, $next $((next + 19)) >>"$BATS_TEST_TMPDIR/stream"
    sleep 0.02
}

@test "the collector is killed again and again" {
    local i ids kills
    kills=$(amount 15 100)
    touch "$BATS_TEST_TMPDIR/stream"
    start_load
    repeat stream
    RANDOM=1
    for ((i = 0; i < kills; i++)); do
        sleep "0.$(printf %03d $((RANDOM % 400)))"
        clusterctl kill mpiacctd
        clusterctl start mpiacctd
    done
    nothing_is_lost
    report "$kills kills, and $((20 * $(wc -l <"$BATS_TEST_TMPDIR/stream"))) made-up records besides"
    while read -r ids; do
        prints "$(tr , '\n' <<<"$ids" | sed 's/$/|100/')" show "$ids" JobID,Sent -XD --sort JobID
    done <"$BATS_TEST_TMPDIR/stream"
}

@test "the collector is frozen" {
    start_load
    freeze_collector
    more_steps
    logged 'no answer from the collector at head'
    thaw_collector
    nothing_is_lost
}

@test "the collector is cut off by the network" {
    start_load
    ip rule add sport 6821 blackhole
    more_steps
    ip rule delete sport 6821 blackhole
    logged 'collector at head.*timed out'
    nothing_is_lost
}

# short_steps COUNT: prints the milliseconds that they take in one allocation.
short_steps() {
    user salloc --quiet --nodes 2 bash -ec 'start=${EPOCHREALTIME/./}
        for ((i = 0; i < $1; i++)); do srun --mpi-volume true 2>/dev/null; done
        echo $(((${EPOCHREALTIME/./} - start) / 1000))' - "$1"
}

@test "of many short steps, only the first waits for a silent collector" {
    local count answered silent
    count=$(amount 5 100)
    answered=$(short_steps "$count")
    freeze_collector
    job=$(next_job)
    silent=$(short_steps "$count")
    report "$count steps take $answered ms, and $silent ms against a silent collector"
    ! is_full || ((silent - answered < 5000))
    (($(logged 'no answer' | wc -l) == 1 && $(logged 'was silent' | wc -l) == count - 1))
    # One connection from each node, and one for srun's closing line.
    prints 3 eval "ss --no-header --listening --tcp 'sport = 6821' | awk '{ print \$2 }'"
    thaw_collector
    flush_nodes
    prints $((2 * count)) eval "show $job JobID --ranks | wc -l"
}

@test "nodes and commands pass a collector that is frozen, answers errors or is away" {
    local frozen
    configure CollectorHost=n1,n2,localhost,head
    another_collector n1
    frozen=${STAND_INS[0]}
    another_collector n2 MungeSocket=/nowhere
    kill -STOP "$frozen"
    start_load
    more_steps
    stop_load
    prints 0 spooled
    grep -q '^mpiacct: 2 ranks' "$BATS_TEST_TMPDIR/errors"
    grep -q 'munge' "$BATS_TEST_TMPDIR/stand-ins"
    [[ -e $RUN_DIR/silent.n1 && -e /dev/shm/mpiacct-$(id -u user1)-silent.n1 ]]
    nothing_is_lost

    clusterctl stop mpiacctd
    kill -KILL "$frozen"
    refuses 'at n2 says: .*munge.*at head:6821.*at n1:6821' mpiacct -j 1
    configure "CollectorHost=$(seq -s, 17)"
    refuses 'CollectorHost names more than 16 hosts' mpiacct -j 1
}

@test "a collector that answers byte by byte gets no more time than a silent one" {
    configure CollectorHost=n2
    stand_in clusterctl on n2 python3 -c 'import socket, time
link = socket.create_server(("n2", 6821)).accept()[0]
while link.send(b"M"): time.sleep(0.5)'
    eventually listens_on n2
    n1_step $RING
    eventually logged 'no answer from the collector at n2: Connection timed out'
    prints 1 spooled
}

@test "thousands of nodes end at once" {
    local nodes
    nodes=$(amount 1000 4000)
    (ulimit -n "$(ulimit -Hn)" && send-record --job 900000 --nodes "$nodes" | sed /^stored/d)
    prints "$nodes|$((100 * nodes))|no" show 900000 Ranks,Sent,Partial -X
}

# --- Other daemons

start_second_munged() {
    rm -f "$MUNGE/second"
    stand_in clusterctl as munge munged --foreground --socket "$MUNGE/second" \
        --key-file "$MUNGE/key" --pid-file "$MUNGE/second.pid" --seed-file "$MUNGE/second.seed"
    eventually munge --no-input --socket "$MUNGE/second"
}

# Slurm starts no job without munge, so here mpiacct has a munged to itself.
@test "munged is killed, and comes back" {
    start_second_munged
    configure "MungeSocket=$MUNGE/second"
    restart_collector
    start_load
    kill -KILL "${STAND_INS[0]}"
    more_steps
    (($(spooled) > 0))
    start_second_munged
    nothing_is_lost
}

# start_waiting_step: sets job. Its four ranks have done their work, and the step ends after `go`.
start_waiting_step() {
    start_batch "srun sh -c '$RING; until test -e \$SLURM_JOB_ID.go; do sleep 0.1; done'" \
        --mpi-volume=quiet "${FOUR_RANKS[@]}"
    eventually prints 4 grep -c '|' "$WORK/$job.out"
}

go() {
    touch "$WORK/$job.go"
}

@test "in mid-step, slurmd restarts and Slurm's own munged is down" {
    configure SnapshotInterval=1
    start_waiting_step
    clusterctl kill slurmd-n1
    clusterctl stop slurmd-n2
    clusterctl start slurmd-n1
    clusterctl start slurmd-n2
    clusterctl stop munged
    eventually logged 'a snapshot was not delivered: .*munge'
    clusterctl start munged
    go
    eventually job_is_over "$job"
    flush_nodes
    eventually prints 'COMPLETED|no' show "$job" State,Partial -X
    ring_counted 4
    no_node_is_drained
}

every_job_has_its_summary() {
    prints "$(wc -l <"$STEPS")" grep -c '"sent":160000,.*"partial":false' \
        <(sacct -aXnP -o SystemComment -j "$(cut -d' ' -f1 "$STEPS" | paste -sd,)")
}

@test "slurmdbd is killed, and then MariaDB with our store and slurmdbd's" {
    configure
    "$BATS_TEST_DIRNAME/../../scripts/store-in-mariadb"
    start_load
    clusterctl kill slurmdbd
    more_steps
    clusterctl start slurmdbd
    clusterctl kill mariadb
    more_steps
    (($(spooled) > 0))
    clusterctl start mariadb
    nothing_is_lost
    eventually every_job_has_its_summary
}

# --- What dies

# end_on NODE PATTERN: kills the node's processes whose command matches.
end_on() {
    local pids
    mapfile -t pids < <(pgrep --ns "$(<"$CLUSTER_DIR/hosts/$1/pid")" --nslist uts --full "$2")
    kill -KILL "${pids[@]}"
}

start_hanging_step() {
    start_batch "srun $RING end=hang" --mpi-volume=quiet "${FOUR_RANKS[@]}" "$@"
    eventually prints '320000|RUNNING' show "$job.0" Sent,State
}

only_a_snapshot_is_left_of_n2() {
    eventually prints $'n1|ledger\nn1|ledger\nn2|snapshot\nn2|snapshot' show "$job.0" Node,Source --ranks
    eventually prints "$1|320000|yes" show "$job" State,Sent,Partial -X
    run -0 mpiacct -j "$job"
    [[ $output == *'only a snapshot for 2 of its ranks'* && $output != *running* ]]
    run mpiacct-stat -j "$job"
    [[ $output == *'no measured step is running'* ]]
    eventually eval "sacct -aXnP -j $job -o SystemComment | grep '\"partial\":true'"
}

@test "a slurmstepd that dies leaves its last snapshot, and its socket is removed" {
    local sockets=$CLUSTER_DIR/hosts/n2/run/mpiacct
    configure SnapshotInterval=1
    start_hanging_step
    flush_nodes
    [[ -S $sockets/$job.0 ]]
    end_on n2 "^slurmstepd: .$job.0|^$RING"
    [[ -S $sockets/$job.0 ]]
    scancel "$job"
    only_a_snapshot_is_left_of_n2 'CANCELLED by 0'
    prints '' flush_nodes
    [[ ! -e $sockets/$job.0 ]]
    no_node_is_drained
}

@test "a node that dies leaves its last snapshot" {
    local dead
    configure SnapshotInterval=1
    start_hanging_step --no-requeue
    end_on n2 "^slurm|^$RING"
    scontrol update NodeName=n2 State=DOWN Reason='as after SlurmdTimeout'
    only_a_snapshot_is_left_of_n2 NODE_FAIL
    dead=$CLUSTER_DIR/hosts/n2/run/mpiacct/$job.0
    [[ -S $dead ]]
    rm -f "$CLUSTER_DIR"/hosts/n2/spool/slurmd/n2_*
    clusterctl start slurmd-n2
    no_node_is_drained
    step --mpi-volume=quiet --nodelist n2 true
    eventually test ! -e "$dead"
}

# --- The spool

@test "a spool file that is cut short or changed is set aside, and the others go on" {
    local files
    spool_steps 4
    files=("$SPOOL/$first"-* "$SPOOL/$((first + 1))"-* "$SPOOL/$((first + 2))"-*)
    # Without the cluster's name, its last field, the record still parses. So it does for node x1.
    truncate --size -7 "${files[0]}"
    LC_ALL=C sed -i 's/n1/x1/' "${files[1]}"
    truncate --size 0 "${files[2]}"
    n1_step true
    eventually n1_flush
    prints "${files[*]/%/.bad}" echo "$SPOOL"/*
    logged "cut short or changed; it is set aside as .*/$first-.*\.bad"
    job=$((first + 3)) ring_counted 1
    not_recorded "$first,$((first + 1)),$((first + 2))"
}

@test "a spool file of format 1 is read, with and without the check in its name" {
    install -m 600 "$FIXTURES"/spool-1/*.record "$SPOOL"
    install -m 600 "$FIXTURES"/spool-1/*.record "$SPOOL/plain.record"
    prints '2 records delivered' n1_flush
    prints $'0|n1|80000|pmix\n1|n1|80000|pmix' show 777777 Rank,Node,Sent,Source --ranks
    prints 'MPI_Sendrecv|20|160000' show 777777 Function,Calls,Sent --calls
    prints '' n1_flush
}

@test "records of a newer format stay, and hold up no other" {
    local i
    for i in {1..20}; do
        { printf '\x08\x02' && tail -c +3 "$FIXTURES"/spool-1/*.record; } >"$SPOOL/newer-$i.record"
    done
    clusterctl stop mpiacctd
    n1_step $RING
    clusterctl start mpiacctd
    for _ in 1 2; do
        run -1 n1_flush
        [[ $output == *'the record has format 2, and this version reads format 1; records wait'* ]]
    done
    ring_counted 1
    prints 20 spooled
}

@test "against a collector of another protocol, a node keeps its spool and says why" {
    configure CollectorHost=n2
    stand_in clusterctl on n2 python3 -c 'import socket
server = socket.create_server(("n2", 6821))
while True: server.accept()[0].sendall(b"MPIA\xff\x08" + bytes(6))'
    eventually listens_on n2
    n1_step $RING
    logged 'speaks protocol 255 and this side [0-9]+: upgrade the older; records wait'
    refuses 'speaks protocol 255' n1_flush
    configure
    prints '1 record delivered' n1_flush
    ring_counted 1
}

@test "a spool at its cap counts what it loses, and loses nothing while the collector is up" {
    local i
    configure MaxSpoolSize=1
    for i in {1..255}; do : >"$SPOOL/$i.record.bad"; done
    spool_steps 1
    clusterctl stop mpiacctd
    n1_step $RING
    n1_step $RING
    logged 'record is lost \(2 so far on this node\): SpoolDir .* is full at MaxSpoolSize, 1 MiB'
    clusterctl start mpiacctd
    n1_step $RING
    eventually n1_flush
    prints "$first"$'\n'"$job" show "$(seq -s, "$first" "$job")" JobID -X
}

@test "so does one on a full disk" {
    configure SpoolDir=/run/small
    clusterctl on n1 sh -c 'mkdir /run/small && mount --no-mtab -t tmpfs -o size=4k,mode=700 small /run/small
        head -c 4096 /dev/zero >/run/small/filler'
    n1_step $RING
    ring_counted 1
    clusterctl stop mpiacctd
    n1_step $RING
    logged 'record is lost \(1 so far on this node\): .*No space left on device'
    prints filler clusterctl on n1 ls /run/small
    no_node_is_drained
}

# --- Configuration and upgrades

@test "a configuration that is missing or is no text fails no step, and is logged once" {
    local file
    cp /bin/true "$ETC/binary.conf"
    for file in /nowhere "$ETC" "$ETC/binary.conf"; do
        echo "optional $PLUGIN conf=$file" >"$STACK"
        # The default SpoolDir is the machine's own.
        clusterctl on n1 mount --no-mtab -t tmpfs spool /var/spool
        setup
        n1_step $RING
        eventually job_is_over "$job"
        clusterctl on n1 umount --no-mtab /var/spool
        prints 1 eval "logged $file | wc -l"
    done
    no_node_is_drained
}

@test "after an upgrade of Slurm, the plugin of the old release stops no job" {
    cp "$PLUGIN" "$BATS_TEST_TMPDIR/plugin"
    start_waiting_step
    install_older_plugin
    run user srun --nodes 2 $RING
    install "$BATS_TEST_TMPDIR/plugin" "$PLUGIN"
    ((status == 0))
    [[ $output == *'Incompatible Slurm plugin'* ]]
    go
    eventually prints 'COMPLETED|no' show "$job" State,Partial -X
    no_node_is_drained
}

# --- Each record lands on its own job

# requests_of OPTION: what slurmctld is asked during a job, but for what depends on timing.
requests_of() {
    sdiag --reset >/dev/null
    user srun "$1" --nodes 2 $RING &>/dev/null
    sdiag | awk '$1 ~ /^REQUEST_/ && $1 !~ /STATS|READY|COMPLETE/ {
        gsub(/\( */, "("); print $1, $3 }' | sort
}

@test "a measured step asks slurmctld no more than any other" {
    local plain
    plain=$(requests_of --mpi-volume=off)
    [[ $plain == *'REQUEST_JOB_STEP_CREATE count:1'* ]]
    prints "$plain" requests_of --mpi-volume
}

@test "late records find their task of an array, and their run of a requeued job" {
    local array
    clusterctl stop mpiacctd
    start_batch "srun --ntasks \$SLURM_ARRAY_TASK_ID $RING" --mpi-volume=quiet --array 1-3 --ntasks 3
    array=$job
    start_batch "srun --ntasks \$((1 + SLURM_RESTART_COUNT)) $RING; echo ended
        [ \"\$SLURM_RESTART_COUNT\" ] || sleep 100" --mpi-volume=quiet --ntasks 2
    eventually grep -q ended "$WORK/$job.out"
    scontrol requeue "$job"
    eventually prints PENDING squeue --noheader --jobs "$job" --format %T
    scontrol update "JobId=$job" StartTime=now+2 # slurmd refuses a job that it has just killed
    eventually prints '' squeue --noheader
    clusterctl start mpiacctd
    eventually flush_nodes
    eventually prints "${array}_1|1"$'\n'"${array}_2|2"$'\n'"${array}_3|3" show "$array" JobID,Ranks -X --sort Ranks
    eventually prints $'REQUEUED|1\nCOMPLETED|2' show "$job" State,Ranks -XD
}

@test "a node of another cluster does not add to our job with the same id" {
    clusterctl stop mpiacctd
    n1_step --ntasks 2 $RING
    LC_ALL=C sed 's/demo$/west/' "$SPOOL"/*.record >"$SPOOL/west.record"
    clusterctl start mpiacctd
    prints '2 records delivered' n1_flush
    prints 'demo|160000' show "$job" Cluster,Sent -XD
    prints 'west|160000' show "$job" Cluster,Sent -XD -M west
}

# skew NODE SECONDS: slurmd, and so slurmstepd, get a clock of their own.
skew() {
    clusterctl stop "slurmd-$1"
    env LD_PRELOAD="$(echo /usr/lib/*/faketime/libfaketimeMT.so.1)" FAKETIME="$2" \
        FAKETIME_DONT_FAKE_MONOTONIC=1 clusterctl start "slurmd-$1"
}

@test "the nodes' clocks differ" {
    skew n1 -240
    skew n2 +90
    step --mpi-volume=quiet --nodes 2 $RING
    eventually prints 'COMPLETED|2|160000|no' show "$job" State,Ranks,Sent,Partial -XD
    (($(date +%s) - $(date +%s --date "$(clusterctl log slurmd-n1 | tail -n 1 | cut -c2-20)") >= 240))
    [[ $(logged .) == '' ]]
    holds '.jobs[0].elapsed < 30 and .jobs[0].mpi_time < 30' "$job" -X
    skew n1 +0
    skew n2 +0
}

@test "ids wrap while an earlier job's record waits" {
    local id
    clusterctl stop mpiacctd
    n1_step --job-name earlier $RING
    id=$job
    eventually prints 'earlier|COMPLETED' sacct -aXnP -j "$id" -o JobName,State
    sleep 2 # slurmd refuses a job that it has just ended
    clusterctl stop slurmctld
    rm "$CLUSTER_DIR"/home/slurm/job_state*
    echo "FirstJobId=$id" >>"$ETC/slurm.conf"
    clusterctl start slurmctld
    clusterctl kill slurmd-n1
    clusterctl start slurmd-n1 # or it registers only when asked
    n1_step --job-name later --ntasks 2 $RING
    ((job == id))
    clusterctl start mpiacctd
    eventually n1_flush
    eventually prints $'earlier|1\nlater|2' show "$id" JobName,Ranks -XD
    eventually prints $'"ranks":1\n"ranks":2' \
        eval "sacct -aDXnP -j $id -o SystemComment | grep -o '\"ranks\":.'"
}
