# shellcheck shell=bash
# For benchmarks inside scripts/cluster: the collector's $store, with its files in $disk.
# shellcheck disable=SC2154 # they set those, and lib.sh sets top

# onto_disk DIRECTORY SERVICE...
onto_disk() {
    local service
    for service in "${@:2}"; do clusterctl stop "$service"; done
    mv "$1" "$disk/data"
    ln -s "$disk/data" "$1"
    while (($# > 1)); do
        clusterctl start "${!#}"
        set -- "${@:1:$#-1}"
    done
}

set_up_sqlite() {
    onto_disk "$CLUSTER_DIR/store" mpiacctd
}

set_up_mariadb() {
    printf '%s\n' innodb-buffer-pool-size=1G innodb-log-file-size=256M >>"$CLUSTER_DIR/etc/mariadb.cnf"
    onto_disk "$CLUSTER_DIR/home/mysql/data" slurmdbd mariadb
    "$top/scripts/store-in-mariadb"
}

# The files' whole size once all is written to them, with the room that the database keeps spare.
bytes_on_disk() {
    local files=$disk/data
    clusterctl stop mpiacctd
    if [[ $store == mariadb ]]; then
        clusterctl stop slurmdbd
        clusterctl stop mariadb
        files+=/mpiacct
    else
        sqlite3 "$files/mpiacct.db" 'PRAGMA wal_checkpoint(TRUNCATE)' >/dev/null
    fi
    du --summarize --bytes "$files" | cut -f1
}

peak_mib() {
    awk '$1 == "VmHWM:" { print int($2 / 1024) }' "/proc/$(clusterctl pid mpiacctd)/status"
}

# time_command ROUNDS COMMAND...: prints the median in microseconds, and keeps $scratch/answer.
time_command() {
    local start times=()
    while ((${#times[@]} < $1)); do
        start=${EPOCHREALTIME/./}
        "${@:2}" >"$scratch/answer" 2>"$scratch/errors" || die "${*:2}: $(<"$scratch/errors")"
        times+=($((${EPOCHREALTIME/./} - start)))
    done
    printf '%s\n' "${times[@]}" | sort -n | sed -n "$(($1 / 2 + 1))p"
}
