# shellcheck shell=bash
# For the benchmarks of the store. Each runs itself inside scripts/cluster, at a tenth of its size and
# then at the whole. There the collector has a $store, with its files in $disk.
# shellcheck disable=SC2154 # they set those, and lib.sh sets top and scratch

# Outside the cluster.

make_disk() {
    disk=$(mktemp --directory "${DISK:-/var/tmp}/mpiacct-XXXXXX")
    trap 'rm -rf "$scratch" "$disk"' EXIT
    chmod 755 "$disk"
}

# in_cluster [NAME=VALUE...] COMMAND...
in_cluster() {
    "$top/scripts/cluster" env FIGURES="$scratch/figures" "$@"
}

# print_cases STORE: the table of what time_cases has measured at both sizes, and the worst gaps.
print_cases() {
    echo "$1: milliseconds at a tenth and at the whole size; the latter against the last bare SELECT"
    printf '%8s %8s %6s %6s %8s %10s\n' tenth whole growth bare lines statements
    awk -F'\t' -v store="$1: " -v gaps="$scratch/gaps" '
        index($1, store) != 1 { next }
        !($1 in tenth) { tenth[$1] = $2; next }
        $1 ~ /: SELECT/ { bare = $2 }
        {
            name = substr($1, length(store) + 1)
            printf "%8.1f %8.1f %6.1f %6.1f %8d %10s  %s\n",
                tenth[$1] / 1e3, $2 / 1e3, $2 / tenth[$1], $2 / bare, $3, $4, name
            printf "%8.1f times the bare SELECT, for %d lines: %s\n", $2 / bare, $3, name >gaps
        }' "$scratch/figures"
    sort -rn "$scratch/gaps" | sed -n 1,5p
}

# The jobs are drawn at random, so a case's own share of them does not grow exactly tenfold.
print_worst_growth() {
    awk -F'\t' '
        !($1 in tenth) { tenth[$1] = $2; lines[$1] = $3; next }
        $1 !~ /: SELECT/ && $2 / tenth[$1] > worst {
            worst = $2 / tenth[$1]
            name = $1 ($3 ? sprintf(", which prints %.1f times the lines", $3 / lines[$1]) : "")
        }
        END { printf "Worst growth at ten times the size: %.1f times (%s)\n", worst, name }
    ' "$scratch/figures"
}

# Inside it.

# note_figure CASE VALUE [LINES STATEMENTS]
note_figure() {
    local IFS=$'\t'
    echo "$*" >>"$FIGURES"
}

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

# fill_store PROGRAM SIZE: with the collector stopped.
fill_store() {
    install "$top/build/bench/$1" "$CLUSTER_DIR/bin"
    clusterctl as mpiacct "$@"
}

# ask_database SQL...: through its own client, which is the bare operation.
ask_database() {
    if [[ $store == sqlite ]]; then
        sqlite3 -readonly "$disk/data/mpiacct.db" "$*"
    else
        mariadb --no-defaults --quick --skip-column-names mpiacct --execute "$*"
    fi
}

count_statements() {
    [[ $store == sqlite ]] ||
        ask_database "SELECT variable_value FROM information_schema.global_status" \
            "WHERE variable_name = 'Questions'"
}

# time_command COMMAND...: prints the fastest of three in microseconds, and keeps $scratch/answer.
time_command() {
    local start
    for _ in 1 2 3; do
        start=${EPOCHREALTIME/./}
        "$@" >"$scratch/answer" 2>"$scratch/errors" || die "$*: $(<"$scratch/errors")"
        echo $((${EPOCHREALTIME/./} - start))
    done | sort -n | sed -n 1p
}

# time_cases EXPAND: notes each command or SELECT that it reads, or those that match $ONLY. The function EXPAND
# may first change the array words.
time_cases() {
    local line words microseconds before statements=-
    while read -r line; do
        [[ $line && ($line == SELECT* || $line =~ ${ONLY:-.}) ]] || continue
        read -ra words <<<"$line"
        "$1"
        [[ $line != SELECT* ]] || words=(ask_database "${words[@]}")
        before=$(count_statements)
        microseconds=$(time_command "${words[@]}")
        [[ -s $scratch/answer ]] || die "$line: it printed nothing"
        [[ $store == sqlite ]] || statements=$((($(count_statements) - before - 1) / 3))
        note_figure "$store: $line" "$microseconds" "$(wc -l <"$scratch/answer")" "$statements"
    done
}
