# For the tests of the head node's programs, which run as root in scripts/cluster.

bats_require_minimum_version 1.5.0

CONF=$CLUSTER_DIR/etc/mpiacct.conf

# Users may be unable to read the checkout.
install_sender() {
    install "$BATS_TEST_DIRNAME/../../build/tests/integration/send-record" "$CLUSTER_DIR/bin"
}

as() {
    clusterctl as "$@"
}

# show JOBS FIELDS [OPTION...]
show() {
    mpiacct -nP --noconvert -j "$1" -o "$2" "${@:3}"
}

# prints TEXT COMMAND...: the command succeeds, and its standard output is TEXT.
prints() {
    local got
    got=$("${@:2}") && [[ $got == "$1" ]] && return
    printf '%s\nprinted:\n%s\nexpected:\n%s\n' "${*:2}" "$got" "$1"
    return 1
}

# eventually COMMAND...: it succeeds before long.
eventually() {
    local deadline=$((SECONDS + ${PATIENCE:-40}))
    until "$@" &>/dev/null; do
        ((SECONDS < deadline)) || { "$@" && return; } || return 1
        sleep 0.1
    done
}

# refuses PATTERN COMMAND...: the command fails with one line that matches.
refuses() {
    local got
    ! got=$("${@:2}" 2>&1) && [[ $got != *$'\n'* && $got =~ $1 ]] && return
    printf '%s\nprinted:\n%s\nexpected a failure with: %s\n' "${*:2}" "$got" "$1"
    return 1
}

# restart_collector [KEY=VALUE...]: with these settings on top of the cluster's own.
restart_collector() {
    clusterctl stop mpiacctd
    printf '%s\n' "Include $CONF" "$@" >"$CLUSTER_DIR/etc/collector.conf"
    MPIACCT_CONF=$CLUSTER_DIR/etc/collector.conf clusterctl start mpiacctd
}

# slurm_since RELEASE: the cluster runs that release, such as 24.05, or a later one.
slurm_since() {
    printf '%s\n' "$1" "$(sinfo --version | grep -oE '[0-9.]+$')" | sort --version-sort --check=quiet
}

# submit USER SBATCH_OPTION...: prints the id of a measured batch job.
submit() {
    as "$1" sbatch --parsable --mpi-volume --output /dev/null "${@:2}"
}
