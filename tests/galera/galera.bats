#!/usr/bin/env bats
# Two collectors on different servers of a Galera cluster of three. It needs the packages galera-4,
# mariadb-server and rsync, and is no part of scripts/test:
#   scripts/cluster bats tests/galera/galera.bats

load ../integration/head
load ../integration/storage

GALERA=$CLUSTER_DIR/home/mysql

sql() {
    mariadb --no-defaults --socket "$GALERA/$1.socket" --skip-column-names --execute "$2"
}

# start_server NUMBER [OPTION...]
start_server() {
    clusterctl as mysql mariadbd --no-defaults --datadir="$GALERA/$1" --socket="$GALERA/$1.socket" \
        --pid-file="$GALERA/$1.pid" --port="331$1" --skip-name-resolve --innodb-log-file-size=16M \
        --binlog-format=ROW --innodb-autoinc-lock-mode=2 --wsrep-on \
        --wsrep-provider=/usr/lib/galera/libgalera_smm.so --wsrep-node-address="127.0.0.1:46${1}0" \
        --wsrep-provider-options="gcache.size=64M;gmcast.listen_addr=tcp://127.0.0.1:46${1}0" \
        --wsrep-sst-receive-address="127.0.0.1:46${1}5" \
        --wsrep-cluster-address=gcomm://127.0.0.1:4610,127.0.0.1:4620,127.0.0.1:4630 "${@:2}" \
        &>>"$CLUSTER_DIR/log/galera-$1.log" 3>&- &
    disown
    PATIENCE=120 eventually prints $'wsrep_ready\tON' sql "$1" "SHOW STATUS LIKE 'wsrep_ready'"
}

storage() {
    echo "Storage=mariadb://mpiacct@head:331$1/mpiacct"
}

setup_file() {
    clusterctl as mysql mariadb-install-db --no-defaults --datadir="$GALERA/1" --skip-test-db \
        --skip-name-resolve --innodb-log-file-size=16M >/dev/null
    clusterctl as mysql mkdir "$GALERA"/{2,3}
    start_server 1 --wsrep-new-cluster
    start_server 2
    start_server 3
    sql 1 'CREATE DATABASE mpiacct; CREATE USER mpiacct; GRANT ALL ON mpiacct.* TO mpiacct'
}

teardown_file() {
    cat "$GALERA"/?.pid | xargs kill -KILL 2>/dev/null || true
}

conflicts() {
    sql "$1" "SELECT SUM(variable_value) FROM information_schema.global_status
        WHERE variable_name IN ('wsrep_local_bf_aborts', 'wsrep_local_cert_failures')"
}

@test "two collectors take the same records at once, on two servers, and each is stored once" {
    local second
    # They also start at the same time, on a database without tables.
    restart_collector "$(storage 1)"
    start_other_collector n1 "$(storage 2)"
    MPIACCT_CONF=$CLUSTER_DIR/etc/n1.conf "$TOP/build/bench/load" --senders 20 --records 1500 \
        --rate 200 >&3 &
    second=$!
    begin_load --records 1500 --rate 200
    wait "$second"
    run -1 grep Duplicate "$CLUSTER_DIR"/log/mpiacctd*.log
    end_load
    prints 1500 sql 3 'SET wsrep_sync_wait = 1; SELECT COUNT(*) FROM mpiacct.records'
    echo "# conflicts: $(conflicts 1) and $(conflicts 2)" >&3
    (($(conflicts 1) + $(conflicts 2) > 0))
}

@test "a server is killed under load, and nodes go on to the other collector" {
    clusterctl stop mpiacctd
    sql 1 'CREATE OR REPLACE DATABASE mpiacct'
    restart_collector "$(storage 1)"
    start_other_collector n1 "$(storage 2)"
    with_hosts n1,head
    begin_load --records 1500 --rate 200
    eventually has_job 200
    kill -KILL "$(<"$GALERA/2.pid")"
    end_load
    prints 1500 sql 3 'SET wsrep_sync_wait = 1; SELECT COUNT(*) FROM mpiacct.records'
}
