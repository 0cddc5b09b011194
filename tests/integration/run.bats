#!/usr/bin/env bats
# mpiacct-run, as an ordinary user, with neither Slurm nor the collector.
# shellcheck disable=SC2016,SC2154 # commands expand their own variables; run sets stderr

load jobs

setup_file() {
    build openmpi4 ring
    clusterctl stop mpiacctd
    clusterctl stop slurmctld
    clusterctl stop munged
}

setup() {
    rm -f "$WORK"/*.db
    mpi_launcher openmpi4
}

stored() {
    user mpiacct --db mpiacct.db -nP --noconvert -j "$1" -o "$2" "${@:3}"
}

@test "it records mpirun's ranks in ./mpiacct.db, and says how to see more" {
    run -0 --separate-stderr user mpiacct-run -- "${MPIRUN[@]}" -n 3 ./ring-openmpi4
    prints $'0|head\n1|head\n2|head' sort <<<"$output"
    [[ $stderr == 'mpiacct: 3 ranks, '*'; more: mpiacct --db mpiacct.db -j 1 --explain' ]]
    prints $'0|80000|ledger\n1|80000|ledger\n2|80000|ledger' stored 1 Rank,Sent,Source --ranks
    prints '3|COMPLETED|user1' stored 1 Ranks,State,User -X
    prints '' find "$TMPDIR" -name 'mpiacct-*'
}

@test "it exits as the command does" {
    run -7 user mpiacct-run sh -c 'exit 7'
    run -139 user mpiacct-run sh -c 'kill -SEGV $$'
    prints $'FAILED|7:0\nCANCELLED|0:11' stored 1,2 State,ExitCode -X
    run -127 user mpiacct-run ./no-such-program
    run -126 user mpiacct-run /etc/passwd
}

@test "a signal that it is sent goes to the command" {
    run -9 user mpiacct-run sh -c 'trap "exit 9" TERM; kill $PPID; while :; do sleep 0.1; done'
}

@test "a store that cannot be written is reported before the command runs" {
    refuses '/proc/none.db' user mpiacct-run --db /proc/none.db touch ran
    [[ ! -e $WORK/ran ]]
    refuses 'no word "x"' user mpiacct-run --mpi-volume=x true
    refuses 'give a command' user mpiacct-run
}

@test "runs that share a store at once get ids of their own" {
    user sh -c 'for i in 1 2 3 4 5 6; do mpiacct-run --mpi-volume=quiet true & done; wait'
    prints "$(seq 6)" stored 1,2,3,4,5,6 JobID -X
}
