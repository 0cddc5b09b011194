# For the tests that run real jobs as user1.

load head
load mpis

WORK=$CLUSTER_DIR/home/user1
PROGRAMS=$BATS_TEST_DIRNAME/../programs
# shellcheck disable=SC2034 # the tests use it
FOUR_RANKS=(--nodes 2 --ntasks-per-node 2)

# build LIBRARY NAME [ARGUMENT...]: tests/programs/NAME.c as NAME-LIBRARY in user1's home.
build() {
    mpi_compile "$1" "$WORK/$2-$1" "$PROGRAMS/$2.c" -O2 "${@:3}"
}

# user COMMAND...: as user1, and not for ever.
user() {
    as user1 timeout --kill-after 5 90 "$@"
}

# Job ids count up, and a test file has its cluster to itself.
next_job() {
    scontrol show config | awk '$1 == "NEXT_JOB_ID" { print $3 }'
}

job_is_over() {
    [[ -z $(squeue --noheader --jobs "$1" 2>/dev/null) ]]
}

# start_batch SCRIPT SBATCH_OPTION...: sets job. The output goes to $WORK/JOB.out.
start_batch() {
    job=$(user sbatch --parsable --output %j.out "${@:2}" --wrap "$1")
}

batch() {
    start_batch "$@"
    eventually job_is_over "$job"
}

# step SRUN_ARGUMENT...: sets job. srun must succeed, and write nothing on stderr.
step() {
    job=$(next_job)
    run --separate-stderr user srun "$@"
    prints '' printf %s "${stderr-}"
    prints 0 echo "${status-}"
}

# ring_counted RANKS: the job has that many ranks of tests/programs/ring.c, and lacks none.
ring_counted() {
    eventually prints "$1|$1|$((80000 * $1))|$((80000 * $1))|$((10 * $1))" \
        show "$job" Ranks,RanksExpected,Sent,Received,Messages -X || {
        show "$job" JobID,Rank,Source,LastCall,Note --ranks >&2
        tail "$WORK/$job.out" >&2
        return 1
    }
}

# holds CONDITION JOB OPTION...: a jq condition on mpiacct's JSON.
holds() {
    local json
    json=$(mpiacct --json -j "${@:2}")
    jq --exit-status "$1" <<<"$json" >/dev/null && return
    printf '%s\ndoes not hold for:\n%s\n' "$1" "$json"
    return 1
}

# configure KEY=VALUE...: for the nodes' next steps, on top of the cluster's own settings.
configure() {
    [[ -e $CONF.original ]] || cp "$CONF" "$CONF.original"
    { cat "$CONF.original" && printf '%s\n' "$@"; } >"$CONF"
}

not_recorded() {
    ! mpiacct -j "$1" -nP 2>/dev/null | grep .
}
