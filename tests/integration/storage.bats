#!/usr/bin/env bats
# The store: a full disk, backups, the move into MariaDB, and two collectors on that.

load head
load storage

FILE=$CLUSTER_DIR/store/mpiacct.db

setup_file() {
    install_sender
}

sql() {
    mariadb --no-defaults --skip-column-names --unbuffered mpiacct "$@"
}

everything() {
    mpiacct -anP -S now-1day --noconvert --ranks -o JobID,Rank,Node,Program,Sent,MPITimeRaw "$@" |
        md5sum
}

# A backup made while records arrive has some, and each job's totals are those of its records.
back_up_under_load() {
    local backup=$BATS_TEST_TMPDIR/backup.db
    begin_load --records 600 --rate 400
    eventually has_job 20
    mpiacct-admin backup "$backup"
    end_load
    prints 600 stat -c %a "$backup"
    prints "$(totals --db "$backup")" sqlite3 "$backup" "SELECT 'ranks=' || SUM(ranks) || ' sent=' || SUM(sent)
        FROM steps s WHERE records = (SELECT COUNT(*) FROM records WHERE job = s.job AND step = s.step)"
    prints "$(sqlite3 "$backup" 'SELECT SUM(ranks) FROM jobs')" \
        awk 'END { print NR }' <(mpiacct --db "$backup" -an -S now-1day --ranks)
    refuses exists mpiacct-admin backup "$backup"
}

@test "on a disk that is nearly full nodes keep their records, until there is room" {
    local disk=$CLUSTER_DIR/small
    mkdir "$disk"
    mount -t tmpfs -o size=16m,uid=mpiacct,mode=700 tmpfs "$disk"
    restart_collector "Storage=$disk/mpiacct.db" MinFreeSpace=8
    fallocate -l 6m "$disk/neighbour"
    begin_load --records 1500
    eventually grep -q 'under 8 MiB free' "$CLUSTER_DIR/log/mpiacctd.log"
    refuses MinFreeSpace send-record --job 9000
    has_job 1
    fallocate -l 6m "$disk/more"
    rm "$disk/neighbour" "$disk/more"
    mount -o remount,size=32m "$disk"
    end_load
    grep -q 'has room again' "$CLUSTER_DIR/log/mpiacctd.log"
    restart_collector
}

@test "a backup of SQLite is consistent while records arrive" {
    back_up_under_load
    refuses 'Permission denied' as user1 mpiacct-admin backup mine.db
}

@test "of several backups to one name at once, one succeeds and the others leave nothing" {
    cd "$BATS_TEST_TMPDIR"
    seq 4 | xargs -P4 -I{} mpiacct-admin backup same.db &>output || true
    prints 1 grep -c 'same.db holds' output
    prints 3 grep -c exists output
    prints same.db compgen -G 'same.db*'
}

@test "a move into MariaDB needs the collector stopped, outlives SIGKILL, and can be repeated" {
    local before
    send-record --job 4000 --jobs 1000 >/dev/null
    send-record --job 5000 --jobs 40 --ranks 20000 >/dev/null
    before=$(everything -j "$(seq -s, 4000 4300),5039")
    "$TOP/scripts/store-in-mariadb"
    restart_collector "Storage=$FILE"
    refuses 'stop mpiacctd' mpiacct-admin move "$FILE"
    restart_collector

    # The move stalls at a table that another client has locked, and is killed there.
    coproc sql --batch 3>&-
    echo 'BEGIN; SELECT COUNT(*) FROM steps;' >&"${COPROC[1]}"
    read -r <&"${COPROC[0]}"
    mpiacct-admin move "$FILE" 3>&- &
    eventually prints 1 sql -e 'SELECT COUNT(*) FROM copying'
    kill -KILL $!
    echo quit >&"${COPROC[1]}"
    refuses 'move into it is not finished' send-record --job 9000

    run -0 mpiacct-admin move "$FILE"
    [[ $output == *'% c'*'jobs moved'* ]]
    prints "$before" everything -j "$(seq -s, 4000 4300),5039"
}

@test "a backup of MariaDB is consistent while records arrive" {
    "$TOP/scripts/store-in-mariadb"
    back_up_under_load
}

@test "the password is in a private file, and in no message" {
    local pass=$CLUSTER_DIR/etc/other.pass own=$CLUSTER_DIR/etc/other.conf
    echo sesame >"$pass"
    printf '%s\n' "Include $CONF" Storage=mariadb://mpiacct@head/mpiacct "StoragePassFile=$pass" >"$own"
    export MPIACCT_CONF=$own
    chmod 640 "$pass"
    refuses 'chmod 600' mpiacct-admin backup "$BATS_TEST_TMPDIR/db"
    chmod 600 "$pass"
    run -1 mpiacct-admin backup "$BATS_TEST_TMPDIR/db"
    [[ $output == *'Access denied'* && $output != *sesame* ]]
    echo Storage=mariadb://mpiacct:sesame@head/mpiacct >>"$own"
    run -1 mpiacct-admin backup "$BATS_TEST_TMPDIR/db"
    [[ $output == *'no password'* && $output != *sesame* ]]
}

@test "a record whose commit was not answered is stored once" {
    local flag=$BATS_TEST_TMPDIR/cut
    python3 "$BATS_TEST_DIRNAME/cut_commit.py" 3307 "$flag" 3>&- &
    echo $! >"$OTHER_PID"
    disown
    eventually bash -c 'ss -Hltn "sport = 3307" | grep -q .'
    restart_collector Storage=mariadb://mpiacct@127.0.0.1:3307/mpiacct
    touch "$flag"
    refuses 'cannot use the store' send-record --job 9001
    eventually prints 100 show 9001 Sent -X
    prints 'stored 9001' send-record --job 9001
    prints 100 show 9001 Sent -DX
}

@test "MariaDB is killed under load and comes back" {
    "$TOP/scripts/store-in-mariadb"
    begin_load --records 600 --rate 400
    eventually has_job 20
    clusterctl kill mariadb
    refuses 'cannot use the store' send-record --job 9002
    clusterctl start mariadb
    end_load
}

@test "of two collectors under load, one is killed: nothing is lost or doubled" {
    local round
    "$TOP/scripts/store-in-mariadb"
    with_hosts n1,head
    start_other_collector n1
    begin_load --records 2400 --rate 500
    for round in 1 2 3; do
        eventually has_job $((round * 130))
        kill_other
        # Senders remember a host that has failed, and would not come back to it.
        start_other_collector n1
        rm -f /run/mpiacct/silent.*
    done
    kill_other
    end_load
    prints 2400 sql -e 'SELECT COUNT(*) FROM records'
}

@test "with two collectors a job gets its details and its summary" {
    local job
    "$TOP/scripts/store-in-mariadb"
    start_other_collector n1
    job=$(submit user1 -A chemistry --wrap true)
    eventually prints 'chemistry|COMPLETED' show "$job" Account,State -DX
    eventually bash -c "sacct -j $job -XnP -o SystemComment | grep -q mpiacct"
}

@test "a collector that freezes within a transaction does not stop the other" {
    "$TOP/scripts/store-in-mariadb"
    start_other_collector n1
    coproc sql --batch 3>&-
    echo 'BEGIN; SELECT id FROM mpiacct FOR UPDATE;' >&"${COPROC[1]}"
    read -r <&"${COPROC[0]}"
    MPIACCT_CONF=$CLUSTER_DIR/etc/n1.conf send-record --job 9003 3>&- &
    eventually prints 1 sql -e "SELECT COUNT(*) > 0 FROM information_schema.processlist
        WHERE info LIKE 'UPDATE mpiacct%' AND host LIKE '$(getent hosts n1 | cut -d' ' -f1):%'"
    signal_other STOP
    echo 'ROLLBACK; quit' >&"${COPROC[1]}"
    eventually send-record --job 9003
    signal_other CONT
    MPIACCT_CONF=$CLUSTER_DIR/etc/n1.conf eventually send-record --job 9003
    prints 100 show 9003 Sent -DX
}

# Something from every table of tests/fixtures/store-2.
read_fixture() {
    local jobs=1,700000,700001,700002,700003,700004,700005,800000 whole=(start=2027-01-01 end=2027-01-04)
    show 1 JobID,JobName,User,Account,Partition,State,ExitCode,AllocCPUS,NodeList
    show $jobs JobID,Program,Ranks,RanksExpected,Partial,Sent,MPITimeRaw,NetSent,LoadBalance
    show $jobs JobID,Rank,Node,Source,Sent,SentOnNode,MPITimeRaw,MaxRSS --ranks
    show 1,700001 JobID,Function,Calls,Sent --calls
    mpiacct-report -nP --noconvert usage by=program "${whole[@]}" format=Program,Jobs,Sent
    mpiacct-report -nP --noconvert calls "${whole[@]}" format=Function,Calls
}

@test "a store of version 2 opens whole, and moves into MariaDB" {
    local fixture=$TOP/tests/fixtures/store-2 copy=$CLUSTER_DIR/store/fixture.db
    clusterctl stop slurmdbd # its job 1 is another
    install -m 600 -o mpiacct "$fixture/mpiacct.db" "$copy"
    restart_collector "Storage=$copy"
    read_fixture | diff - "$fixture/expected.txt"
    "$TOP/scripts/store-in-mariadb" mpiacct-admin move "$copy"
    read_fixture | diff - "$fixture/expected.txt"
}
