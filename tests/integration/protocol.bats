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

# start_peer USER ARGUMENT...: bad-peer, in the background once it is ready.
start_peer() {
    local line
    read -r line < <(exec clusterctl as "$1" bad-peer "${@:2}" 3>&-)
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
