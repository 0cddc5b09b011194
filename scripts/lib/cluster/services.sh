# shellcheck shell=bash
# The cluster's daemons: how each one runs, and how to start and stop it.

SERVICES=(munged "${NODES[@]/#/munged-}" mariadb slurmdbd slurmctld mpiacctd "${NODES[@]/#/slurmd-}")
MUNGE_SOCKET=$CLUSTER_DIR/home/munge/socket
NODE_MUNGE_SOCKET=/run/munge/munge.socket.2
START_SECONDS=30
STOP_SECONDS=10

# service_describe SERVICE: set the caller's host, user, command, ready (a
# command that succeeds once it serves), log and output (its stdout and stderr).
service_describe() {
    local socket
    [[ $1 != *' '* && " ${SERVICES[*]} " == *" $1 "* ]] ||
        die "unknown service '$1'; the services are ${SERVICES[*]}"
    host=head log=$CLUSTER_DIR/log/$1.log output=$CLUSTER_DIR/log/$1.log
    case $1 in
    munged*)
        user=munge socket=$MUNGE_SOCKET
        [[ $1 == munged ]] || host=${1#munged-} socket=$NODE_MUNGE_SOCKET
        command=(munged --foreground --socket "$socket" --key-file "${MUNGE_SOCKET%/*}/key"
            --pid-file "${socket%/*}/pid" --seed-file "${socket%/*}/seed")
        ready=(on_host "$host" munge --no-input --socket "$socket")
        ;;
    mariadb)
        user=mysql ready=(mariadb --no-defaults --execute 'DO 1')
        command=(mariadbd --defaults-file="$CLUSTER_DIR/etc/mariadb.cnf")
        ;;
    slurmdbd) user=slurm command=(slurmdbd -D) ready=(listens head 6819) ;;
    # Without -i, Slurm 26.05 does not start once a test has removed its state of jobs.
    slurmctld) user=slurm command=(slurmctld -D -i) ready=(controller_answers) ;;
    mpiacctd)
        user=mpiacct command=("$CLUSTER_DIR/mpiacct/sbin/mpiacctd" -D) ready=(listens head 6821)
        ;;
    slurmd-*)
        host=${1#slurmd-} user=root command=(slurmd -D) ready=(listens "$host" 6818)
        ! grep -q enable_configless "$SLURM_CONF" ||
            command=(env --unset SLURM_CONF "${command[@]}" --conf-server head)
        # slurmd writes the log itself, with slurmstepd, and repeats its part on stderr.
        output=$CLUSTER_DIR/log/$1.stderr
        ;;
    esac
}

# Asks the kernel, since a trial connection would show in the daemon's log.
listens() {
    [[ $(on_host "$1" ss --no-header --listening --tcp --numeric "sport = $2") ]]
}

# scontrol would wait for a second after a refused connection.
controller_answers() {
    listens head 6817 && [[ $(scontrol ping) == *UP* ]]
}

# poll SECONDS COMMAND...: repeat COMMAND until it succeeds; fail after SECONDS.
poll() {
    local deadline=$((SECONDS + $1))
    until "${@:2}" &>/dev/null; do
        ((SECONDS < deadline)) || return 1
        sleep 0.02
    done
}

# process_identity PID: print PID and its start time, which a reused pid lacks.
process_identity() {
    local stat fields
    { read -r stat <"/proc/$1/stat"; } 2>/dev/null || return 1
    read -ra fields <<<"${stat##*) }"
    echo "$1 ${fields[19]}"
}

# service_pid SERVICE: print its pid, or fail if it is not running.
service_pid() {
    local recorded
    { read -r recorded <"$CLUSTER_DIR/pid/$1"; } 2>/dev/null || return 1
    [[ $(process_identity "${recorded% *}") == "$recorded" ]] && echo "${recorded% *}"
}

service_gone() {
    ! service_pid "$1" >/dev/null
}

# service_fail SERVICE WHAT: end with the last lines that SERVICE wrote.
service_fail() {
    local host user command ready log output
    service_describe "$1"
    say "$1 $2; its log ends with:"
    tail -n 20 "$output" >&2
    exit 1
}

# A daemon that kept a pipe of its starter would make the reader (bats) wait.
close_inherited_descriptors() {
    local fd
    for fd in "/proc/$BASHPID/fd/"*; do
        fd=${fd##*/}
        ((fd <= 2)) || exec {fd}>&-
    done
}

# service_launch SERVICE: start it unless it runs, and do not wait.
service_launch() {
    local host user command ready log output
    service_describe "$1"
    service_gone "$1" || return 0
    host_command "$host"
    user_command "$user"
    touch "$log"
    # The outer subshell leaves the daemon to process 1, and setsid keeps Ctrl-C from it.
    (
        (
            close_inherited_descriptors
            exec setsid env --default-signal "${ENTER[@]}" "${BECOME[@]}" "${command[@]}"
        ) </dev/null &>>"$output" &
        process_identity $! >"$CLUSTER_DIR/pid/$1" || true
    )
}

service_settled() {
    service_gone "$1" || "${@:2}"
}

service_await() {
    local host user command ready log output
    service_describe "$1"
    poll "$START_SECONDS" service_settled "$1" "${ready[@]}" ||
        service_fail "$1" "is not ready after $START_SECONDS s"
    ! service_gone "$1" || service_fail "$1" "ended while starting"
}

# service_start SERVICE...: start them side by side, and wait until all serve.
service_start() {
    local service
    for service; do service_launch "$service"; done
    for service; do service_await "$service"; done
}

# service_signal SERVICE SIGNAL: succeed once SERVICE is gone.
service_signal() {
    local pid
    pid=$(service_pid "$1") || return 0
    # A test may have frozen it. It may also be gone by now.
    { kill -s "$2" "$pid" && kill -s CONT "$pid"; } 2>/dev/null || true
    poll "$STOP_SECONDS" service_gone "$1"
}

service_kill() {
    service_signal "$1" KILL || die "$1 is still there $STOP_SECONDS s after SIGKILL"
}

service_stop() {
    service_signal "$1" TERM && return
    service_kill "$1"
    service_fail "$1" "ignored SIGTERM for $STOP_SECONDS s and was killed"
}

service_log() {
    local host user command ready log output
    service_describe "$1"
    [[ -e $log ]] || die "$1 has never been started, so it has no log"
    cat "$log"
}
