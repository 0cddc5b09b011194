#!/usr/bin/env bats
# mpiacctd as a service: its user, its log, readiness, reloading and stopping.

load head

OWN_CONF=$CLUSTER_DIR/etc/collector.conf

setup_file() {
    install_sender
    send-record --job 100 --uid "$(id -u user1)"
}

teardown() {
    [[ ! -v catcher ]] || kill "$catcher"
}

# catch_datagrams SOCKET: writes each one as a line, for caught.
catch_datagrams() {
    (umask 0 && exec /usr/bin/python3 -c '
import socket, sys
catcher = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
catcher.bind(sys.argv[1])
with open(sys.argv[2], "wb", buffering=0) as lines:
    while True:
        lines.write(catcher.recv(4096) + b"\n")' "$1" "$BATS_TEST_TMPDIR/lines" 3>&-) &
    catcher=$!
    eventually test -e "$BATS_TEST_TMPDIR/lines"
}

caught() {
    eventually grep -E "$1" "$BATS_TEST_TMPDIR/lines"
}

count_in_log() {
    clusterctl log mpiacctd | grep -cE "$1" || true
}

# reload KEY=VALUE...: with these settings on top of the cluster's own.
reload() {
    local outcome='reloaded the|keeping the old' before
    before=$(count_in_log "$outcome")
    printf '%s\n' "Include $CONF" "$@" >"$OWN_CONF"
    kill -HUP "$(clusterctl pid mpiacctd)"
    eventually prints $((before + 1)) count_in_log "$outcome"
}

seen_by_user2() {
    as user2 mpiacct -j 100 -XnP -o JobID 2>/dev/null
}

@test "started by root, it becomes CollectorUser, goes to the background and logs to syslog" {
    local pid uid
    uid=$(id -u mpiacct)
    clusterctl stop mpiacctd
    catch_datagrams "$CLUSTER_DIR/tmp/log"
    printf '%s\n' "Include $CONF" "CollectorUser=$uid" >"$OWN_CONF"
    cd "$CLUSTER_DIR/etc"
    # shellcheck disable=SC2016 # for the inner shell
    MPIACCT_CONF=${OWN_CONF##*/} unshare --mount sh -ec '
        mount --no-mtab -t tmpfs dev /dev
        mknod -m 666 /dev/null c 1 3
        ln -s "$CLUSTER_DIR/tmp/log" /dev/log
        exec mpiacctd' 3>&-
    prints 'stored 102' send-record --job 102
    pid=$(ss -Hltnp 'sport = 6821' | grep -oP 'pid=\K\d+')
    grep -P "^Uid:(\t$uid){4}$" "/proc/$pid/status"
    grep -P '^CapPrm:\t0+$' "/proc/$pid/status"
    caught "^<30>.* mpiacctd\[$pid\]: serving "

    kill -HUP "$pid"
    caught '^<30>.*: reloaded the settings$'
    printf 'Measure=\033[2J%%n\302\233\n' >>"$OWN_CONF"
    kill -HUP "$pid"
    caught '^<27>.*: keeping the old settings: .*:3: Measure cannot be "\?\[2J%n\?\?"'
    kill "$pid"
    caught '^<30>.*: stopped$'
    eventually test ! -e "/proc/$pid"
}

@test "users can read nothing of the store, even in an open directory" {
    local file
    chmod 755 "$CLUSTER_DIR/store"
    (umask 0 && restart_collector)
    send-record --job 103
    for file in "$CLUSTER_DIR"/store/mpiacct.db{,-wal,-shm}; do
        refuses 'Permission denied' as user1 cat "$file"
    done
}

@test "SIGHUP applies PrivateData, and a bad file changes nothing" {
    restart_collector
    prints 100 seen_by_user2
    reload PrivateData=jobs
    prints '' seen_by_user2
    reload PrivateData=none Mesure=all
    prints 1 count_in_log 'keeping the old settings: .*:3: unknown key "Mesure"'
    reload PrivateData=jbos
    prints 1 count_in_log 'keeping the old settings: .*PrivateData cannot be "jbos"'
    prints '' seen_by_user2
    reload PrivateData=none
    prints 100 seen_by_user2
}

@test "SIGHUP applies SummaryField" {
    local job
    reload SummaryField=AdminComment
    job=$(submit user1 --wrap true)
    eventually bash -c "sacct -a -j $job -XnP -o AdminComment | grep mpiacct"
}

@test "SIGHUP names the settings that need a restart, and applies the others" {
    reload CollectorPort=6822 "Storage=$CLUSTER_DIR/store/other.db" CollectorUser=user1 PrivateData=jobs
    prints 3 count_in_log 'a change of (CollectorPort|Storage.*|CollectorUser) needs a restart'
    prints 'stored 104' send-record --job 104
    prints 104 show 104 JobID -X
    prints '' seen_by_user2
}

@test "under a stream of records a reload refuses none, and a stop keeps all that was acknowledged" {
    local acknowledged=$BATS_TEST_TMPDIR/acknowledged sender ids
    send-record --job 10000 --jobs 100000 >"$acknowledged" 3>&- &
    sender=$!
    eventually grep -q 'stored 10020' "$acknowledged"
    reload
    ids=$(wc -l <"$acknowledged")
    eventually grep -q "stored $((10020 + ids))" "$acknowledged"
    clusterctl stop mpiacctd
    wait $sender || true
    prints 'mpiacctd: stopped' tail -n 1 "$CLUSTER_DIR/log/mpiacctd.log"
    run -1 pgrep --exact mpiacct-slurm
    clusterctl start mpiacctd
    ids=$(sed -n 's/^stored //p' "$acknowledged")
    prints "$ids" show "$(paste -sd, <<<"$ids")" JobID -X
}

records_are_read() {
    [[ $(ss --no-header --tcp --info state established 'sport = 6821') =~ ^0\ .*bytes_received ]]
}

@test "a store that is locked does not hold up a stop, and its record is not acknowledged" {
    local lock sender
    coproc lock { as mpiacct sqlite3 -cmd '.timeout 30000' "$CLUSTER_DIR/store/mpiacct.db" 3>&-; }
    echo "BEGIN IMMEDIATE; SELECT 'locked';" >&"${lock[1]}"
    read -r <&"${lock[0]}"
    send-record --job 105 3>&- &
    sender=$!
    eventually records_are_read
    clusterctl stop mpiacctd
    echo .quit >&"${lock[1]}"
    prints 1 count_in_log 'stopped without waiting longer'
    if wait $sender; then false; fi
}
