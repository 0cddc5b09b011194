#!/usr/bin/env bats
# mpiacct-report on real jobs, beside Slurm's own accounting.

load jobs

TODAY=(start=now-1hour end=now)

# Jobs 1 and 2 are measured, 3 uses no MPI, 4 has no option, and 5 is linked statically.
setup_file() {
    install_sender
    build openmpi4 ring
    install "$WORK/ring-openmpi4" "$CLUSTER_DIR/bin/ring"
    gcc -static -o "$CLUSTER_DIR/bin/static" -x c - <<<'int sleep(int); int main() { return sleep(1); }'
    submit user1 -A physics "${FOUR_RANKS[@]}" --wrap 'srun ring; sleep 1'
    submit user2 --ntasks 2 --wrap 'srun ring; sleep 2'
    submit user1 -A chemistry --wrap 'sleep 2'
    as user2 sbatch --output /dev/null --wrap 'sleep 3'
    as user1 srun --mpi-volume=quiet static
    eventually prints '' squeue --noheader
    eventually prints $'COMPLETED|main\nCOMPLETED|main\nCOMPLETED|main\nCOMPLETED|main' \
        show 1,2,3,5 State,Partition -X
    restart_collector PrivateData=none
}

report() {
    mpiacct-report -nP --noconvert -t seconds "$@"
}

# slurm_seconds JOBS: their core-seconds by sacct.
slurm_seconds() {
    sacct -anXP -j "$1" -o CPUTimeRAW | awk '{ sum += $1 } END { print sum }'
}

@test "core-hours agree with sacct, and bytes with the programs" {
    prints "user1|3|$(slurm_seconds 1,3,5)|320000" report usage "${TODAY[@]}" users=user1 \
        format=User,Jobs,CoreHours,Sent
    prints "2|$(slurm_seconds 2,3)|160000" report usage "${TODAY[@]}" by=account \
        accounts=chemistry format=Jobs,CoreHours,Sent
    (($(report usage "${TODAY[@]}" by=node format=CoreHours | paste -sd+) == $(slurm_seconds 1,2,3,5)))
    report calls "${TODAY[@]}" format=Function,Jobs,Messages,Sent | grep -E '^MPI_[A-Za-z]*[Ss]end[a-z]*\|2\|60\|480000$'
    prints '60|480000' report sizes "${TODAY[@]}" sort=Messages topcount=1 format=Messages,Sent
}

@test "coverage accounts for all of Slurm's core-hours" {
    prints "demo|$(slurm_seconds 1,2,3,4,5)|$(slurm_seconds 1,2)|$(slurm_seconds 3)|$(slurm_seconds 5)|$(slurm_seconds 4)" \
        report coverage "${TODAY[@]}" \
        format=Cluster,SlurmHours,MeasuredHours,NoMPIHours,UncountedHours,UnrecordedHours
    prints "user2|$(slurm_seconds 2,4)" report coverage "${TODAY[@]}" by=user users=user2 \
        format=User,SlurmHours
    clusterctl stop slurmdbd
    run -1 mpiacct-report coverage "${TODAY[@]}"
    clusterctl start slurmdbd
    [[ $output == *"needs Slurm's accounting, and sacct says"* ]]
}

@test "by default the period is yesterday, and an empty report says so" {
    run -0 --separate-stderr mpiacct-report usage users=nobody
    prints '' printf %s "$output"
    [[ ${stderr-} == *"$(date -d yesterday +%F)T00:00:00 to $(date +%F)T00:00:00; end=now"* ]]
}

@test "each report has every layout" {
    local name
    for name in usage waste calls sizes coverage; do
        mpiacct-report $name "${TODAY[@]}" | grep -q "^MPI $name: demo"
        mpiacct-report $name "${TODAY[@]}" --json | jq --exit-status ".$name | length > 0"
        (($(mpiacct-report $name "${TODAY[@]}" --csv | wc -l) == 1 + $(report $name "${TODAY[@]}" | wc -l)))
    done
    mpiacct-report "${TODAY[@]}" --html "$BATS_TEST_TMPDIR/site.html"
    grep -q '<td class=name>chemistry' "$BATS_TEST_TMPDIR/site.html"
    grep -q 'of all use measured' "$BATS_TEST_TMPDIR/site.html"
}

@test "Prometheus accepts the metrics, also when the collector is down" {
    local file=$BATS_TEST_TMPDIR/mpiacct.prom
    send-record --job 900 --days-ago 30
    mpiacct-report --prometheus="$file" by=user,node
    promtool check metrics <"$file"
    grep -Fx 'mpiacct_account_sent_bytes{cluster="demo",account="physics"} 320000' "$file"
    grep -Fx 'mpiacct_collector_records_stored_total 1' "$file"
    grep -Fx 'mpiacct_up 1' "$file"
    clusterctl stop mpiacctd
    run -1 mpiacct-report --prometheus="$file"
    restart_collector PrivateData=none
    promtool check metrics <"$file"
    prints 'mpiacct_up 0' grep -v '^#' "$file"
}

@test "where jobs are private, a user's reports hold only their own" {
    restart_collector PrivateData=jobs
    prints 'user2|160000' as user2 mpiacct-report -nP --noconvert usage "${TODAY[@]}" format=User,Sent
    prints 160000 as user2 mpiacct-report -nP --noconvert usage "${TODAY[@]}" by=cluster format=Sent
    prints 160000 as user2 mpiacct-report -nP --noconvert calls "${TODAY[@]}" sort=Sent top=1 format=Sent
    prints 2 as user2 mpiacct-report -nP waste "${TODAY[@]}" by=job format=JobID
    prints '' as user2 mpiacct-report -nP usage "${TODAY[@]}" users=user1
    prints "$(slurm_seconds 2,4)" as user2 mpiacct-report -nP coverage "${TODAY[@]}" -t seconds format=SlurmHours
    restart_collector PrivateData=none
    prints 480000 as user2 mpiacct-report -nP --noconvert usage "${TODAY[@]}" by=cluster format=Sent
}

@test "Slurm's PrivateData=usage hides others in reports" {
    echo PrivateData=usage >>"$SLURM_CONF"
    restart_collector
    sed -i '$d' "$SLURM_CONF"
    prints user2 as user2 mpiacct-report -nP usage "${TODAY[@]}" format=User
    restart_collector PrivateData=none
}

by_sreport() {
    sreport -nP -t seconds cluster AccountUtilizationByUser users=user2 "$@" format=Login,Used |
        sed -n 's/^user2|//p'
}

@test "a job over several days is split as sreport splits it" {
    local start period
    start=$(date -d '3 days ago 18:20:07' +%s)
    mariadb --no-defaults slurm_acct_db --execute \
        "UPDATE demo_job_table SET time_start = $start, time_eligible = $start WHERE id_job = 2;
        UPDATE demo_event_table SET time_start = $start - 864000"
    sacctmgr --immediate rollup "$(date -d '4 days ago' +%F)" "$(date +%FT%H:00)"
    # A late record makes the collector ask about the job again.
    send-record --job 2 --step 7 --uid "$(id -u user2)"
    eventually prints "$(date -d "@$start" +%FT%T)" show 2 Start -X
    for period in '3 days ago 00:00/2 days ago 00:00' '3 days ago 21:00/1 day ago 05:00' '4 days ago 00:00/1 day ago 00:00'; do
        set -- "start=$(date -d "${period%/*}" +%FT%T)" "end=$(date -d "${period#*/}" +%FT%T)"
        prints "$(by_sreport "$@")" report usage "$@" format=CoreHours users=user2
        (($(by_sreport "$@") > 0))
    done
    prints "$(slurm_seconds 2,4)|$(slurm_seconds 4)" report coverage start=now-5days end=now \
        users=user2 format=SlurmHours,UnrecordedHours
}

# sql QUERY: on the collector's store, whichever it is.
sql() {
    if grep -q '^Storage=mariadb' "$CONF"; then
        mariadb --no-defaults --skip-column-names mpiacct --execute "$1" | tr '\t' '|'
    else
        sqlite3 "$CLUSTER_DIR/store/mpiacct.db" "$1"
    fi
}

old_days() {
    report usage start="$(date -d '50 days ago' +%F)" end="$(date -d '5 days ago' +%F)" by=day \
        format=Jobs,Sent | paste -sd' '
}

@test "the collector purges ranks and then jobs, and the reports stay as they were" {
    send-record --job 900 --days-ago 30
    send-record --job 901 --days-ago 20 --ranks 2
    send-record --job 902 --days-ago 10 --ranks 3
    prints '1|100 1|200 1|300' old_days
    eventually prints 0 sql 'SELECT COUNT(*) FROM jobs WHERE raw_id >= 900 AND asks = 0'
    restart_collector PurgeRanksAfter=15days 'purgejobsafter="25 Days"'
    eventually prints $'901|200\n902|300' show 900,901,902 JobID,Sent -X
    prints $'902.0\n902.0\n902.0' show 901,902 JobID --ranks
    refuses 'job 901 are purged' mpiacct -j 901 --explain
    send-record --job 900 --days-ago 30
    send-record --job 901 --days-ago 20 --ranks 2
    prints '1|100 1|200 1|300' old_days
    echo PurgeJobsAfter=1week >>"$CLUSTER_DIR/etc/collector.conf"
    MPIACCT_CONF=$CLUSTER_DIR/etc/collector.conf prints '0 jobs booked, 1 lost their ranks, 2 deleted' \
        mpiacct-admin purge
    prints '1|100 1|200 1|300' old_days
}

@test "the SQL views have the same figures" {
    prints 'solver|3|600' sql "SELECT program, SUM(jobs), SUM(sent) FROM daily_usage WHERE program = 'solver' GROUP BY program"
    prints 'user1|physics|4|320000' sql 'SELECT user_name, account, ranks, sent FROM job_usage WHERE job_id = 1'
}
