# For the tests of the store under load, beside head.bash.

TOP=$BATS_TEST_DIRNAME/../..
OTHER_PID=$CLUSTER_DIR/log/other.pid

# begin_load OPTION...: synthetic records, in the background.
begin_load() {
    "$TOP/build/bench/load" --senders 20 "$@" >"$BATS_TEST_TMPDIR/sent" 3>&- &
    loader=$!
}

# totals [OPTION...]: what all jobs add up to, in the words of bench/load.
totals() {
    local ranks sent all_ranks=0 all_sent=0
    while IFS='|' read -r ranks sent; do
        ((all_ranks += ranks, all_sent += sent))
    done < <(mpiacct -DanXP -S now-1day --noconvert -o Ranks,Sent "$@")
    echo "ranks=$all_ranks sent=$all_sent"
}

# The load ends with each record acknowledged, and the store holds each once.
end_load() {
    wait "$loader"
    prints "$(grep -o 'ranks=.* sent=[0-9]*' "$BATS_TEST_TMPDIR/sent")" totals
}

has_job() {
    [[ $(show "$1" JobID) ]]
}

# start_other_collector HOST [KEY=VALUE...]
start_other_collector() {
    local own=$CLUSTER_DIR/etc/$1.conf
    printf '%s\n' "Include $CONF" "CollectorHost=$1" "${@:2}" >"$own"
    # shellcheck disable=SC2016 # for the inner shell
    MPIACCT_CONF=$own clusterctl on "$1" sh -c 'echo $$ >"$0"; exec mpiacctd -D' "$OTHER_PID" \
        &>>"$CLUSTER_DIR/log/mpiacctd-$1.log" 3>&- &
    disown
    MPIACCT_CONF=$own eventually mpiacct || { tail "$CLUSTER_DIR/log/mpiacctd-$1.log" && false; }
}

signal_other() {
    kill "-$1" "$(<"$OTHER_PID")"
}

# A process keeps its port until the last of its threads has ended.
kill_other() {
    signal_other KILL
    tail --pid "$(<"$OTHER_PID")" --sleep-interval 0.02 --follow /dev/null
}

teardown() {
    [[ ! -e $OTHER_PID ]] || kill_other 2>/dev/null || true
    rm -f "$OTHER_PID"
}

# with_hosts LIST: the commands of this test try these collectors in turn.
with_hosts() {
    printf '%s\n' "Include $CONF" "CollectorHost=$1" >"$CLUSTER_DIR/etc/hosts.conf"
    export MPIACCT_CONF=$CLUSTER_DIR/etc/hosts.conf
}
