#!/usr/bin/env bats
# The same options choose the same jobs as in sacct, and shared fields print alike.
# shellcheck disable=SC2016 # jobs and inner shells expand their own variables

load jobs

FIELDS=JobID,JobIDRaw,Account,User,UID,Group,GID,Partition,QOS,WCKey,Cluster,State,ExitCode
FIELDS+=,Submit,Eligible,Start,End,Elapsed,ElapsedRaw,AllocCPUS,NNodes,NodeList,CPUTime,CPUTimeRAW

# Only the first run of job 1 waits, so that it can be requeued.
setup_file() {
    sacctmgr -i add qos urgent >/dev/null
    sacctmgr -i modify user user1 set qos+=urgent >/dev/null
    scontrol create PartitionName=side Nodes=n2
    submit user1 -J again -w n1 --wrap 'test -e been || { touch been; sleep 300; }'
    submit user1 -J Wide -A chemistry -N2 --wrap 'srun true; sleep 2; srun -N1 false'
    submit user2 -J many -p side --array=5-7 --wrap 'exit $((SLURM_ARRAY_TASK_ID == 6))'
    eventually test -e "$WORK/been"
    scontrol requeue 1
    eventually prints PENDING squeue --noheader --jobs 1 --format %T
    scontrol update JobId=1 StartTime=now+2 # slurmd refuses a job that it has just killed
    export DROPPED HET LIVE
    DROPPED=$(submit user2 -J dropped --wrap 'touch dropped; sleep 300')
    eventually test -e "$CLUSTER_DIR/home/user2/dropped"
    as user2 scancel "$DROPPED"
    HET=$(next_job)
    user srun --mpi-volume=quiet --mpi=none -J het -q urgent -n1 : -J het -n1 true
    eventually prints '' sh -c 'scontrol update JobId=1 StartTime=now 2>/dev/null; squeue --noheader'
    LIVE=$(submit user1 -J live --wrap 'srun true; sleep 300')
    eventually prints "RUNNING|live" show "$LIVE" State,JobName -X
    eventually same_but_live -aD -P -o "$FIELDS"
}

teardown_file() {
    scancel "$LIVE"
}

same() {
    prints "$("${AS[@]}" sacct "$@")" "${AS[@]}" mpiacct "$@"
}

# Its times change while we look.
same_but_live() {
    prints "$(sacct "$@" | grep -v "^$LIVE")" \
        sh -c 'mpiacct "$@" 2>/dev/null | grep -v "^$LIVE"' - "$@"
}

# choose OPTIONS...: each argument is a set of options, with which both list the same jobs.
choose() {
    local options words
    for options; do
        read -ra words <<<"$options"
        same -XnP -o JobID,Submit "${words[@]}"
    done
}

@test "the jobs are a mix" {
    prints $'CANCELLED\nCOMPLETED\nFAILED\nREQUEUED\nRUNNING' \
        sh -c 'mpiacct -aDXnP -o State | cut -d" " -f1 | sort -u'
    prints "$HET+0"$'\n'"$HET+1" show "$HET" JobID -X
}

@test "ids" {
    choose '-j 1' '-j 1 -D' '-j 3' '-j 3_6' '-j 4' '-j 3_7,2,2' "-j $HET" "-j $HET+1" \
        "-j $((HET + 1))" '-j 1 -j 2' '-j 99' '-j 2,3 -u user2'
    same -nP -o JobID -j 2.0,3_5.batch,"$HET+1.0"
    same -nP -o JobID -j 2,2.1
}

@test "users, as root and as others" {
    choose '' '-u user1' "-u $(id -u user2),user1" '-u -1' '-g user2' '--uid user2 -a'
    AS=(as user2)
    choose '' -a '-u user1' '-j 2' '-N n1' '-A physics' '-A physics -a'
}

@test "accounts, partitions, qualities of service, names, nodes and clusters" {
    choose '-A chemistry' '-A Physics,nothing' '-r side' '-r main,side -u user2' '-q urgent' \
        '-q normal' '--name wide' '--name many,again -D' '-N n1' '-N n2' '-N n[1-2] -D' \
        '-M demo' '-M all' -L
}

@test "states, with their own default window" {
    choose '-s R' '-s CD' '-s F -j 2,3' '-s cd,ca -S today -E now' '-s RQ -S now-1hour -E now' \
        '-s FAILED -S today' '-s running -S midnight -E tomorrow -D' '-s TO -S today -E now'
}

@test "each second of the jobs' lives, as either end of the window" {
    local time stamp
    for time in $(SLURM_TIME_FORMAT=%s sacct -j 1,2 -DnP -o Start,End | tr '|' '\n' | sort -u); do
        stamp=$(date --date "@$time" +%FT%T)
        choose "-S $stamp" "-E $stamp" "-S $stamp -E $stamp -D" "-s R -S $stamp" \
            "-s PD -S $stamp" "-s F,CD -S $stamp" "-j 1 -E $stamp"
        same -nP -o JobID -j 2 -S "$stamp"
    done
}

@test "spellings of time" {
    choose '-S now-2days' '-S 01/01/20' '-S 010120 -E 01.02.20' '-S 2020-01-01 -E 11:59:59PM' \
        '-S uts1600000000' '-S tomorrow -E now+3weeks' '-S 12:00AM'
    refuses 'starts after it ends' mpiacct -S tomorrow
    run ! sacct -S tomorrow
}

@test "shared fields and layouts" {
    same_but_live -aD -o "$FIELDS"
    same_but_live -aDX -p --delimiter ';;' -o 'jobid,JOBNAME,part,elap'
    same_but_live -aX -o JobID%-5,JobName%3,State%-20 -o Account
    same_but_live -aD -b
    same -j "$LIVE" -XP -o JobID,State,End
    for SLURM_TIME_FORMAT in relative standard %s '%d.%m. %H:%M'; do
        export SLURM_TIME_FORMAT
        same -j 2 -o JobID,Start,End
    done
}

@test "every view says what is running, not measured or incomplete" {
    local view
    install_sender
    send-record --job 900 --ranks 3 --run-size 4
    for view in -X --ranks --nodes --runs --calls --sizes --regions --peers; do
        run -0 mpiacct -j "$LIVE,899,900" $view
        [[ $output =~ "$LIVE "(is|was)" still running" ]]
        [[ $output == *'no record of 899: not measured'* && $output == *'lacks 1 of 4 ranks'* ]]
        prints 'mpiacct: no measured job fits the options' \
            sh -c "mpiacct $view --name nothing -S uts0 2>&1"
    done
    run -0 mpiacct -j 2 --runs
    [[ $output == *'no MPI run was counted' ]]
}

@test "another cluster's jobs need -M or -L" {
    as mpiacct sqlite3 -cmd '.timeout 9000' "$CLUSTER_DIR/store/mpiacct.db" \
        "UPDATE jobs SET cluster = 'other' WHERE raw_id = 900"
    prints 2 show 2,900 JobID -X
    prints 900 show 2,900 JobID -X -M other
    prints $'2\n900' show 2,900 JobID -XL
}

@test "no option shows another user's private jobs" {
    local options words
    restart_collector PrivateData=jobs
    for options in -a '-u user1' '-g user1' '-j 1,2 -D' '-A physics,chemistry -a' '-N n[1-2]' \
        '-a --name wide' '-a --program *' '-aL' '-a -s R' '-a --ranks' '-a --nodes'; do
        read -ra words <<<"$options"
        mpiacct -XnP -o User "${words[@]}" | grep user1
        prints 0 as user2 sh -c 'mpiacct -XnP -o User "$@" | awk "/user1/ { n++ } END { print +n }"' \
            - "${words[@]}"
    done
    prints "$(as user2 mpiacct -j 99 2>&1 | sed s/99/2/)" as user2 sh -c 'mpiacct -j 2 2>&1'
}
