#!/usr/bin/env bats
# The collector against clients that misbehave, and its clients against a false collector.
# shellcheck disable=SC2030,SC2031 # helpers read what run has set

load head

SPOOL=$CLUSTER_DIR/spool/mpiacct
CAUGHT=$CLUSTER_DIR/tmp/credential

setup_file() {
    install_sender
    install "$BATS_TEST_DIRNAME/bad-peer.py" "$CLUSTER_DIR/bin/bad-peer"
}

teardown() {
    end_peers
    clusterctl start mpiacctd
}

# [host=HOST] start_peer USER ARGUMENT...: bad-peer, in the background once it is ready.
start_peer() {
    local line
    read -r line < <(exec clusterctl on "${host-head}" clusterctl as "$1" bad-peer "${@:2}" 3>&-)
    peers+=($!)
    [[ $line == ready ]]
}

end_peers() {
    local pid
    for pid in "${peers[@]}"; do
        kill "$pid"
        eventually test ! -e "/proc/$pid/fd/0"
    done
    peers=()
    rm -f "$CAUGHT"
}

# answers FAULT PATTERN
answers() {
    run -0 timeout 20 bad-peer send "$1"
    [[ $output == *$2* ]] || { echo "$1: $output" && false; }
}

@test "forged, altered and replayed messages are refused" {
    answers none answered
    answers foreign "does not speak mpiacct's protocol"
    answers newer 'speaks protocol 3 and this side 2'
    answers unsealed 'has no munge credential'
    answers forged 'munge refuses'
    answers borrowed 'made for another message'
    answers retyped 'made for another message'
    answers altered-query 'changed after it was sealed'
    answers altered-record 'changed after it was sealed'
    answers repeated Replayed
    answers moved 'made for another connection'
    answers corrupt-query 'the query is corrupt'
}

@test "an oversized message is refused on its header alone" {
    answers long-credential 'larger than'
    answers long-record 'larger than 32 MiB'
    answers long-query 'too long'
}

# serves JOB: a record is stored, and user2 gets an answer.
serves() {
    prints "stored $1" send-record --job "$1"
    prints "$1" as user2 mpiacct -j "$1" -XnP -o JobID
}

busy_threads() {
    ps --no-headers -L -o state --pid "$(clusterctl pid mpiacctd)" | grep -c R || true
}

stalled_answers() {
    ss --no-header --tcp state established 'sport = 6821' | awk '$2 > 0' | wc -l
}

@test "a host that opens too many connections loses its own" {
    local fd
    (ulimit -n 128 && restart_collector)
    exec {fd}<>/dev/tcp/head/6821
    host=n1 start_peer user1 idle 200
    serves 1
    echo 'still connected' >&"$fd"
    grep -aq 'does not speak' <&"$fd"
    start_peer user1 idle 200
    serves 2
}

@test "a stream of false credentials holds up nobody else" {
    (ulimit -n 128 && restart_collector)
    host=n1 start_peer user1 guess 200
    serves 3
}

@test "readers that have stalled give up their threads to others" {
    local sizes=/proc/sys/net/ipv4/tcp_wmem before
    (ulimit -n 128 && restart_collector) # which leaves 16 threads
    before=$(<$sizes)
    echo 4096 4096 4096 >$sizes
    start_peer user1 ask 8 long
    start_peer slurm ask 8 long
    eventually prints 16 stalled_answers
    serves 4
    echo "$before" >$sizes
    clusterctl log mpiacctd | grep 'stalled before its answer'
}

@test "one user's slow queries take eight threads, and end with their client or the collector" {
    restart_collector
    send-record --job 1
    start_peer user1 ask 12 slow
    eventually prints 8 busy_threads
    serves 5
    end_peers
    PATIENCE=10 eventually prints 0 busy_threads
    start_peer user1 ask 1 slow
    eventually prints 1 busy_threads
    clusterctl stop mpiacctd
}

@test "refusals cannot crowd the nodes' problems out of the log" {
    as user1 bad-peer versions
    answers foreign 'does not speak'
    clusterctl log mpiacctd | grep 'no more such lines'
    run -1 send-record --job 6 --format 77
    clusterctl log mpiacctd | grep 'format 77'
}

# keeps_record USER ANSWER PATTERN: with that user answering so on the port, flush drops nothing.
keeps_record() {
    start_peer "$1" listen "$2" "$CAUGHT"
    run -1 mpiacct-admin flush
    [[ $output == *$3* && -e $SPOOL/1.record ]] || { echo "$2: $output" && false; }
    end_peers
}

@test "a node drops a record only on the collector's word about that record" {
    clusterctl stop mpiacctd
    install -D -m 600 <(echo record) "$SPOOL/1.record"
    keeps_record user1 sealed 'who is not CollectorUser'
    keeps_record user1 unsealed 'has no munge credential'
    keeps_record user1 only-end "greeting or seal"
    keeps_record user1 echo 'not for uid 0'
    keeps_record mpiacct other-record 'not about the record'
    keeps_record mpiacct other-connection 'another connection'
    start_peer mpiacct listen sealed "$CAUGHT"
    prints '1 record delivered' mpiacct-admin flush
}

@test "a command takes no answer from a user who holds the collector's port" {
    clusterctl stop mpiacctd
    start_peer user1 listen sealed "$CAUGHT"
    refuses 'who is not CollectorUser' as user2 mpiacct -nP
    end_peers
    start_peer user1 listen only-end "$CAUGHT"
    refuses "greeting or seal" as user2 mpiacct -nP
    end_peers
    start_peer user1 listen escapes "$CAUGHT"
    refuses 'says: a\?\?\[2J\?\?\?é$' as user2 mpiacct -nP
    end_peers
    start_peer mpiacct listen sealed "$CAUGHT"
    prints '' as user2 mpiacct -nP
}

@test "a credential that such a user catches opens for nobody but CollectorUser" {
    local user unmunge=(unmunge --socket "$CLUSTER_DIR/home/munge/socket" --input "$CAUGHT")
    clusterctl stop mpiacctd
    start_peer user1 listen sealed "$CAUGHT"
    run -1 send-record --job 1
    refuses Unauthorized "${unmunge[@]}"
    for user in slurm user1; do
        refuses Unauthorized as $user "${unmunge[@]}"
    done
    as mpiacct "${unmunge[@]}" | grep -a '^UID: *root'
}

@test "the collector runs as no other user than CollectorUser" {
    clusterctl stop mpiacctd
    refuses 'CollectorUser is mpiacct: .* or set it to slurm' as slurm mpiacctd -D
}
