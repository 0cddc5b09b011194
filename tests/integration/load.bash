# A steady load of real jobs, and what must be true of them whatever has happened meanwhile.
# FAULTS=full makes the tests longer, and holds steps to their bounds in time.

load jobs

NODES=(n1 n2)

is_full() {
    [[ ${FAULTS-} == full ]]
}

# amount SHORT FULL
amount() {
    if is_full; then echo "$2"; else echo "$1"; fi
}

report() {
    ! is_full || echo "# $*" >&3
}

# timed_step: a job of two nodes with the default options. Prints its id, srun's status, and the
# milliseconds from the end of its last task to srun's return.
timed_step() {
    local lines status=0 id end
    # shellcheck disable=SC2016 # for the job's shell
    lines=$(user srun --mpi-volume --nodes 2 bash -c \
        './ring-openmpi4 >/dev/null && echo $SLURM_JOB_ID ${EPOCHREALTIME/./}' 2>>"$BATS_TEST_TMPDIR/errors") ||
        status=$?
    read -r id end < <(sort <<<"$lines" | tail -n 1)
    echo "${id:-0} $status $(((${EPOCHREALTIME/./} - ${end:-0}) / 1000))"
}

# repeat COMMAND...: in the background, until stop_load.
repeat() {
    while [[ ! -e $BATS_TEST_TMPDIR/stop ]]; do "$@" || true; done 3>&- &
    LOOPS+=($!)
}

start_load() {
    STEPS=$BATS_TEST_TMPDIR/steps
    touch "$STEPS"
    repeat timed_step >>"$STEPS"
    repeat timed_step >>"$STEPS"
    more_steps 1
}

stop_load() {
    touch "$BATS_TEST_TMPDIR/stop"
    ((${#LOOPS[@]} == 0)) || wait "${LOOPS[@]}"
    LOOPS=()
}

has_steps() {
    (($(wc -l <"$STEPS") >= $1))
}

# more_steps [COUNT]: wait until that many more have ended.
more_steps() {
    PATIENCE=200 eventually has_steps $(($(wc -l <"$STEPS") + ${1:-$(amount 4 20)}))
}

spooled() {
    find "$CLUSTER_DIR"/hosts/n?/spool/mpiacct -name '*.record' | wc -l
}

# What the timer does.
flush_nodes() {
    local node
    for node in "${NODES[@]}"; do
        clusterctl on "$node" mpiacct-admin flush || return
    done
}

# Stands for the minute after which hosts try a silent collector again.
forget_silence() {
    rm -f /dev/shm/mpiacct-*-silent.* "$CLUSTER_DIR"/hosts/n?/run/mpiacct/silent.*
}

no_node_is_drained() {
    eventually prints idle sinfo --noheader --format %T
}

# Every step of the load has succeeded in time, and each of its two records is stored once.
nothing_is_lost() {
    local longest
    stop_load
    cat "$BATS_TEST_TMPDIR/errors"
    prints 0 sort --unique <(cut -d' ' -f2 "$STEPS")
    longest=$(sort -nk3 "$STEPS" | awk 'END { print $3 }')
    report "$(wc -l <"$STEPS") jobs; the longest wait after a last task was $longest ms"
    ! is_full || ((longest <= 2000))
    eventually flush_nodes
    prints 0 spooled
    eventually prints "$(sort -n "$STEPS" | awk '{ print $1 "|COMPLETED|2|160000|no" }')" \
        show "$(cut -d' ' -f1 "$STEPS" | paste -sd,)" JobID,State,Ranks,Sent,Partial -XD --sort JobID
    no_node_is_drained
}
