#!/usr/bin/env bats
# mpiacctd: what it takes, whom it answers, and what it outlives.

load head

setup_file() {
    install_sender
    submit user1 -A chemistry --wrap true
    submit user1 -A physics --wrap true
    eventually prints $'chemistry\nphysics' show 1,2 Account -X
}

# seen_by USER: which of user1's two jobs that user can see.
seen_by() {
    as "$1" mpiacct -j 1,2 -XnP -o JobID 2>/dev/null | paste -sd,
}

@test "a record is there once it is acknowledged, and only once" {
    prints 'stored 100' send-record --job 100
    prints 'stored 100' as slurm send-record --job 100
    prints '100|100' show 100 JobID,Sent -X
}

@test "only root and SlurmUser may submit" {
    refuses 'only root and SlurmUser' as user1 send-record --job 101
    refuses 'only root and SlurmUser' as mpiacct send-record --job 101 --ranks 200000
    prints '' show 101 JobID
}

@test "a corrupt record is rejected, and a newer one is left with its node" {
    refuses '^rejected: .*corrupt' send-record --job 102 --cut
    refuses 'says: the record has format 2' send-record --job 102 --format 2
    prints '' show 102 JobID
}

@test "a reader that has stalled holds up neither records nor a stop" {
    local fd
    send-record --job 1000 --jobs 100 --ranks 20000 >/dev/null
    exec {fd}< <(mpiacct --ranks -j "$(seq -s, 1000 1099)" 2>&1 3>&-)
    read -r <&"$fd"
    prints 'stored 105' send-record --job 105
    prints 105 show 105 JobID -X
    restart_collector
    exec {fd}<&-
}

@test "what was acknowledged outlives SIGKILL" {
    local acknowledged=$BATS_TEST_TMPDIR/acknowledged ids
    send-record --job 10000 --jobs 10000 >"$acknowledged" 3>&- &
    eventually grep -q 'stored 10050' "$acknowledged"
    clusterctl kill mpiacctd
    wait $! || true
    clusterctl start mpiacctd
    ids=$(sed -n 's/^stored //p' "$acknowledged")
    prints "$ids" show "$(paste -sd, <<<"$ids")" JobID -X
}

@test "jobs are public unless something says otherwise, or slurmdbd does not tell" {
    if slurm_since 26.05; then
        prints '' seen_by user2
        restart_collector PrivateData=none
    fi
    prints 1,2 seen_by user2
}

@test "PrivateData=jobs leaves owners, operators and coordinators" {
    restart_collector PrivateData=jobs
    prints 1,2 seen_by user1
    prints '' seen_by user2
    prints 1,2 seen_by slurm
    prints 1,2 seen_by mpiacct
    sacctmgr -i add coordinator account=chemistry names=user2
    restart_collector PrivateData=jobs
    prints 1 seen_by user2
}

@test "slurmdbd's own PrivateData counts, unless mpiacct.conf overrides it" {
    echo PrivateData=jobs >>"$CLUSTER_DIR/etc/slurmdbd.conf"
    clusterctl stop slurmdbd
    restart_collector
    prints '' seen_by user2
    prints 1,2 seen_by user1
    clusterctl start slurmdbd
    restart_collector
    prints "$(as user2 sacct -a -j 1,2 -XnP -o JobID)" seen_by user2
    prints 1 seen_by user2
    restart_collector PrivateData=none
    prints 1,2 seen_by user2
}

@test "without slurm.conf it records and answers, in private" {
    SLURM_CONF=/nowhere restart_collector
    prints 'stored 106' send-record --job 106 --uid "$(id -u user2)"
    prints 106 as user2 mpiacct -j 106 -XnP -o JobID
    prints '' seen_by user2
}

@test "it says why it cannot start" {
    refuses 'cannot use port 6821' as mpiacct mpiacctd
    clusterctl stop mpiacctd
    printf '%s\n' "Include $CONF" CollectorUser=user1 >"$CLUSTER_DIR/etc/user1.conf"
    MPIACCT_CONF=$CLUSTER_DIR/etc/user1.conf refuses 'store .*Permission denied' as user1 mpiacctd
}
