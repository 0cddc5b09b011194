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

@test "a signal to its whole process group reaches the command once" {
    run -0 user setsid --wait mpiacct-run --mpi-volume=quiet sh -c 'trap "echo got" USR1; kill -USR1 0; sleep 1'
    prints got echo "$output"
}

@test "a script with no #! line runs" {
    echo 'exit 4' | install /dev/stdin "$WORK/bare-script"
    run -4 user mpiacct-run ./bare-script
}

@test "a static command's record says why it was not counted" {
    gcc -static -D_GNU_SOURCE -o "$WORK/static" "$PROGRAMS/bystanders.c"
    run -3 user mpiacct-run ./static
    [[ $(stored 1 Note --ranks) == 'a statically linked program'* ]]
}

@test "a rank that a shell execs has none of the CPU time or memory of the commands before it" {
    gcc -O2 -o "$WORK/touch-memory" "$PROGRAMS/touch-memory.c"
    build mpich4 ring
    user mpiacct-run sh -c './touch-memory; ./touch-memory; exec ./ring-mpich4'
    holds '.ranks[0] | .total_cpu < 0.3 and .max_rss < 1e8' 1 --ranks --db "$WORK/mpiacct.db"
    holds '.jobs[0] | .total_cpu > 0.4 and .max_rss > 2e8' 1 -X --db "$WORK/mpiacct.db"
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
