#!/usr/bin/env bats
# The summary that the collector writes into Slurm's own accounting.

load head

setup_file() {
    install_sender
}

# comments JOBS [FIELD]: of each row, its ranks, or the text if that is not a summary.
comments() {
    sacct -a -D -X -nP -j "$1" -o "${2:-SystemComment}" |
        sed -E 's/^\{"mpiacct":1,"ranks":([0-9a-z]+),.*"partial":false\}$/ranks=\1/'
}

sql() {
    mariadb --no-defaults --skip-column-names slurm_acct_db --execute "$1"
}

writes() {
    sql "SELECT COUNT(*) FROM txn_table WHERE actor = 'mpiacct'"
}

# unmeasured SBATCH_OPTION...: prints the id of a job of user1 that sends no records.
unmeasured() {
    as user1 sbatch --parsable --output /dev/null "$@"
}

send() {
    send-record --uid "$(id -u user1)" --job "$@"
}

in_state() {
    prints "$2" sacct -a -X -nP -j "$1" -o State
}

@test "plain sacct shows the summary, and only a change rewrites it" {
    local job other
    job=$(unmeasured --wrap true)
    send "$job" --ranks 2
    eventually prints '{"mpiacct":1,"ranks":2,"cpu_s":4.000,"mpi_s":2.000,"mpi_pct":25.0,"sent":200,"received":200,"balance":1.000,"partial":false}' \
        sacct -a -X -nP -j "$job" -o SystemComment
    send "$job" --step 1 --ranks 3
    eventually prints ranks=5 comments "$job"
    restart_collector
    other=$(submit user1 --wrap true)
    eventually prints ranks=null comments "$other"
    prints 3 writes
}

@test "another tool's text stays, and each task of an array gets its own" {
    local array ids
    array=$(unmeasured --array=1-3 --wrap true)
    eventually prints $'COMPLETED\nCOMPLETED\nCOMPLETED' sacct -a -X -nP -j "$array" -o State
    eventually prints 3 sql "SELECT COUNT(*) FROM demo_job_table WHERE id_array_job = $array"
    mapfile -t ids < <(sql "SELECT id_job FROM demo_job_table WHERE id_array_job = $array
        ORDER BY id_array_task")
    sql "UPDATE demo_job_table SET system_comment = 'theirs' WHERE id_job = ${ids[0]}"
    send "${ids[0]}"
    send "${ids[2]}" --ranks 3
    eventually prints $'theirs\n\nranks=3' comments "$array"
}

@test "each run of a requeued job gets its own" {
    local job
    # shellcheck disable=SC2016 # for the job's shell
    job=$(submit user1 --wrap '[ "$SLURM_RESTART_COUNT" ] || sleep 100')
    eventually in_state "$job" RUNNING
    send "$job" --ranks 2
    scontrol requeue "$job"
    eventually prints PENDING squeue -h -j "$job" -o %T
    # slurmd refuses a job in the second in which it has killed it.
    scontrol update job="$job" StartTime=now+2
    eventually prints $'ranks=2\nranks=null' comments "$job"
    prints $'REQUEUED|2\nCOMPLETED|' show "$job" State,Ranks -X -D
    prints COMPLETED show "$job" State -X
}

@test "the end of a long job is noticed, also after both daemons were down" {
    local job
    job=$(unmeasured --wrap 'sleep 100')
    send "$job"
    eventually prints RUNNING show "$job" State -X
    clusterctl stop mpiacctd
    scancel "$job"
    eventually in_state "$job" 'CANCELLED by 0'
    clusterctl stop slurmdbd
    # As it would be after half a minute without a record.
    sqlite3 "$CLUSTER_DIR/store/mpiacct.db" \
        "UPDATE jobs SET ask_at = 9223372036854775807 WHERE raw_id = $job"
    restart_collector SummaryField=AdminComment
    eventually grep -q 'cannot reach slurmdbd' "$CLUSTER_DIR/log/mpiacctd.log"
    clusterctl start slurmdbd
    eventually prints ranks=1 comments "$job" AdminComment
    prints '' comments "$job"
    prints 'CANCELLED by 0' show "$job" State -X
}

@test "the helper is started again, and says what right it lacks" {
    local job
    sacctmgr -i modify user mpiacct set adminlevel=None
    kill -KILL "$(pgrep -P "$(clusterctl pid mpiacctd)")"
    job=$(submit user1 --wrap true)
    eventually grep -q 'adminlevel=Operator' "$CLUSTER_DIR/log/mpiacctd.log"
    prints COMPLETED show "$job" State -X
    sacctmgr -i modify user mpiacct set adminlevel=Operator
    eventually prints ranks=null comments "$job" AdminComment
}
