#!/usr/bin/env bats
# mpiacct-qacct on real jobs.

load head

setup_file() {
    install_sender
    mpicc.openmpi -o "$CLUSTER_DIR/bin/volley" "$BATS_TEST_DIRNAME/../programs/volley.c"
    scontrol create PartitionName=side Nodes=n2
    as user1 srun --mpi-volume -J first --wckey=$'two words' -N2 -n4 --ntasks-per-node=2 volley
    as user2 srun --mpi-volume -J second -p side -n2 volley
    submit user2 -J $'=a\nowner \e[2J\xff' -w n1 --array=7 --wrap 'exit 3'
    eventually prints $'COMPLETED|main\nCOMPLETED|side\nFAILED|main' show 1,2,3 State,Partition -X
}

# values NAMES OPTION...: those values of all blocks, on one line.
values() {
    mpiacct-qacct "${@:2}" | awk -v names="^($1)\$" '$1 ~ names { print substr($0, 14) }' |
        paste --serial --delimiters '|'
}

# sums KEYS OPTION...: for each line of the table, so many keys and the bytes sent.
sums() {
    mpiacct-qacct "${@:2}" | awk -v keys="$1" 'table { for (i = 1; i <= keys; i++) printf "%s ", $i
        print $(keys + 10) } /^=/ { table = 1 }'
}

@test "-j gives a job's block, by id, name or pattern" {
    local names='qname|hostname|owner|jobname|jobnumber|taskid|account|slots|failed|exit_status'
    prints 'main|n[1-2]|user1|first|1|undefined|physics|4|0|0|320000' values "$names|mpi_sent" -j 1
    prints "$(show 1 TotalCPURaw,MPITimeRaw -X)" values 'cpu|mpi_time' -j first
    prints "$(date --date "$(show 1 Start -X)" '+%a %b %e %T %Y')" values start_time -j 1
    prints '1|2' values jobnumber -j '*s*[td]'
    prints '3|7|3|undefined' values 'jobnumber|taskid|exit_status|mpi_sent' -j 3
    prints '1|2|3' values jobnumber -j
    prints '2|3' values jobnumber -j -o user2
}

@test "-j gives each node's and each process's time" {
    prints "$(show 1 Node,TotalCPURaw --nodes | paste -sd'|')" values 'hostname|cpu' -j 1 -nodes
    prints "$(show 1 Node,TotalCPURaw,Rank,MPITimeRaw --ranks | paste -sd'|')" \
        values 'hostname|cpu|mpi_rank|mpi_time' -j 1 -ranks
    prints '2|3' values mpi_rank -j 1 -ranks -h n2
}

@test "tables sum by each key, and by several" {
    prints 480000 sums 0
    prints $'user1 320000\nuser2 160000' sums 1 -o
    prints 'user2 160000' sums 1 -g "$(id -g user2)"
    prints $'n1 160000\nn2 320000' sums 1 -h
    prints 'n2 320000' sums 1 -h n2
    prints 'chemistry 160000' sums 1 -A chemistry
    prints $'main user1 320000\nmain user2 -\nside user2 160000' sums 2 -o -q
    prints 'two\x20words 320000' sums 1 -P 'two words'
    run -0 mpiacct-qacct -o
    [[ ${lines[0]} =~ ^OWNER\ +WALLCLOCK\ +UTIME\ +STIME\ +CPU\ +MEMORY\ +IO\ +IOW\ +MPITIME ]]
}

@test "-b, -e and -d go by the start" {
    local yesterday tomorrow
    yesterday=$(date --date '25 hours ago' +%Y%m%d%H%M) tomorrow=$(date --date '25 hours' +%y%m%d%H%M)
    prints 480000 sums 0 -d 1
    prints 480000 sums 0 -b "$yesterday" -e "$tomorrow.30"
    prints 480000 sums 0 -b "$yesterday" -d 2
    prints '' sums 0 -b "$yesterday" -d 1
    prints '' sums 0 -e "$tomorrow" -d 1
    prints '' sums 0 -b "$tomorrow"
    prints 'mpiacct: no measured job fits the options' sh -c "mpiacct-qacct -e $yesterday 2>&1"
}

@test "a job's name stays on its line" {
    run -0 values 'owner|jobname' -j 3
    [[ $output == *'user2|=a\x0aowner \x1b[2J'* && $output != *$'\xff'* ]]
}

@test "what is missing or wrong is said" {
    run -1 mpiacct-qacct -j 99
    [[ $output == *'not measured'*'error: job id 99 not found' ]]
    send-record --job 900 --ranks 3 --run-size 4 --uid 1
    run -0 mpiacct-qacct
    [[ $output == *'900 is partial: it lacks 1 of 4 ranks'* ]]
    refuses 'not a time' mpiacct-qacct -b 13010000
    refuses 'no user "nobody-here"' mpiacct-qacct -o nobody-here
    refuses 'go with -j' mpiacct-qacct -ranks
}

@test "private jobs are in no block and no sum" {
    restart_collector PrivateData=jobs
    mpiacct-qacct() { as user2 mpiacct-qacct "$@"; }
    prints '2|3' values jobnumber -j
    prints '' values jobnumber -j first
    prints 160000 sums 0
    prints $'n1 -\nn2 160000' sums 1 -h
}
