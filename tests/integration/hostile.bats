#!/usr/bin/env bats
# Jobs that misuse what the plugin takes from them: its socket, PMIx, the environment and paths.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # jobs expand their own variables; jobs.bash sets job

load jobs

GO=$CLUSTER_DIR/go
PRECIOUS=$CLUSTER_DIR/precious

setup_file() {
    local pmix
    read -ra pmix < <(pkg-config --cflags --libs pmix)
    gcc -O2 -D_GNU_SOURCE -I "$PROGRAMS/../.." -o "$WORK/hostile" "$PROGRAMS/hostile.c" "${pmix[@]}"
    install -d "$PRECIOUS"
    echo precious >"$PRECIOUS/board"
}

teardown() {
    touch "$GO"
    configure
}

# begin MISDEED: sets job, and stepd to the pid of its slurmstepd. The job then waits for finish.
begin() {
    rm -f "$GO"
    job=$(next_job)
    exec {running}< <(user srun --quiet --mpi-volume=quiet,detail --nodelist n1 ./hostile "$1" "$GO" 3>&-)
    srun=$!
    read -r stepd <&"$running"
}

# The job succeeds, its slurmstepd ends, and the node measures the next one.
finish() {
    touch "$GO"
    wait "$srun"
    eventually test ! -e "/proc/$stepd"
    step --quiet --mpi-volume=quiet --nodelist n1 true
    clusterctl on n1 mpiacct-admin flush
    prints n1 show "$job" Node --ranks
}

descriptors() {
    find "/proc/$stepd/fd" -mindepth 1 | wc -l
}

untouched() {
    prints "$PRECIOUS/board:precious" grep -r '' "$PRECIOUS"
    prints board ls -A "$PRECIOUS"
}

@test "what is no ledger is refused, and a ledger cannot hide CPU time or reach a terminal" {
    step --quiet --mpi-volume=quiet ./hostile garbage
    holds '.jobs[0] | .ranks == 1 and .sent == 100 and .partial and .total_cpu >= 0.2' "$job" -X
    prints "\\x1b[2J'--" show "$job" Program -X
    mpiacct -j "$job" 2>&1 | grep -w 9
}

@test "PMIx values of any kind are refused or passed over" {
    step --quiet --mpi-volume=quiet --mpi=pmix --nodes 1 --ntasks 4 ./hostile values
    prints $'the ledger is from another version of mpiacct\nthe ledger is cut short\n\n\nend' \
        bash -c "mpiacct -nP -j $job --ranks -o Note; echo end"
}

@test "a job gets at most half of slurmstepd's descriptors" {
    local limit
    begin descriptors
    limit=$(prlimit --pid "$stepd" --nofile --noheadings --output SOFT)
    (($(descriptors) < (limit < 16384 ? limit / 2 : 8192) + 64))
    finish
}

@test "a job gets at most 512 MiB of slurmstepd's memory" {
    local peak=0 now
    [[ ${FILL_MEMORY-} ]] || skip 'it is slow: set FILL_MEMORY=1'
    begin memory
    PATIENCE=80 eventually bash -c "((\$(ls /proc/$stepd/fd | wc -l) < 50))"
    touch "$GO"
    while now=$(awk '/^VmHWM/ { print $2 }' "/proc/$stepd/status" 2>/dev/null) && [[ $now ]]; do
        peak=$now
        sleep 0.05
    done
    echo "$peak kB"
    ((peak > 100 << 10 && peak < 512 << 10))
    finish
}

@test "a job that stalls the plugin loses its own record, and holds up nothing" {
    local misdeed hostile
    for misdeed in slow linger; do
        begin $misdeed
        hostile=$job
        finish
        clusterctl log slurmd-n1 | grep -E "\[$hostile\.0\].*mpiacct: gave up waiting"
    done
}

@test "another user can neither reach a step's socket nor put anything beside it" {
    local run=/run/mpiacct
    begin nothing
    refuses 'Permission denied' clusterctl on n1 clusterctl as user2 logger --socket-errors=on \
        --socket "$run/$job.0" x
    refuses 'Permission denied' clusterctl on n1 clusterctl as user1 ls $run
    refuses 'Permission denied' clusterctl on n1 clusterctl as user1 ln -s /etc "$run/$((job + 1)).0"
    refuses 'Permission denied' clusterctl on n1 clusterctl as user1 rm -f "$run/$job.0"
    finish
}

@test "the environment names neither the job, its user and node, nor root's files" {
    local victim before forged
    as user2 srun --mpi-volume=quiet --nodelist n1 true
    victim=$(($(next_job) - 1))
    before=$(show "$victim" Rank,Node,TotalCPURaw,Sent --ranks)
    printf '%s\n' "RunDir=$PRECIOUS" "SpoolDir=$PRECIOUS" CollectorPort=1 >"$WORK/mpiacct.conf"
    forged=("MPIACCT_CONF=$WORK/mpiacct.conf" "SLURM_CONF=$WORK/slurm.conf" SLURMD_NODENAME=n2
        "SLURM_JOB_ID=$victim" "SLURM_JOBID=$victim" SLURM_{JOB_UID=0,JOB_USER=user2,PROCID=-1,JOB_ACCOUNT=chemistry}
        "MPIACCT_SOCKET_9=$PRECIOUS/board" "ASAN_OPTIONS=$(printf %050000d 0)")
    printf '%s\0' "${forged[@]}" "${forged[@]}" >"$WORK/forged"
    step --quiet --mpi-volume=quiet --nodelist n1 --export "$(IFS=, && echo "${forged[*]}")" /bin/true
    for job in "$job" "$(submit user1 --nodelist n1 --export-file forged --wrap true)"; do
        eventually prints 'user1|physics' show "$job" User,Account -X
        eventually prints n1 show "$job" Node --ranks
    done
    prints "$before" show "$victim" Rank,Node,TotalCPURaw,Sent --ranks
    untouched
}

@test "root follows no link that a user has put in place of RunDir or SpoolDir" {
    as user1 ln -s "$PRECIOUS" link
    as user1 mkdir own
    ln "$PRECIOUS/board" "$WORK/own/board"
    clusterctl stop mpiacctd
    configure "RunDir=$WORK/link" "SpoolDir=$WORK/link"
    step --quiet --mpi-volume=quiet --nodelist n2 true
    configure "RunDir=$WORK/own"
    step --quiet --mpi-volume=quiet --nodelist n2 true
    clusterctl start mpiacctd
    untouched
    prints 2 bash -c "clusterctl log slurmd-n2 | grep -c 'RunDir .* must belong to root'"
    clusterctl log slurmd-n2 | grep 'SpoolDir .* must belong to root'
}

@test "after all that no node is drained" {
    eventually prints idle sinfo --noheader --format %T
}
