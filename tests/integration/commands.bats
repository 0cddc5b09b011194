#!/usr/bin/env bats
# mpiacct on real jobs.

load head

setup_file() {
    install_sender
    mpicc.openmpi -o "$CLUSTER_DIR/bin/volley" "$BATS_TEST_DIRNAME/../programs/volley.c"
    as user1 srun --mpi-volume=detail -J first -N2 -n4 --ntasks-per-node=2 volley
    submit user1 -A chemistry -J $'a|b\e[2J' -N2 --wrap 'srun true; exit 3'
    submit user2 --array=5-6 --wrap true
    eventually prints $'first\nwrap\nwrap' show 1,3 JobName -X
    eventually prints 'FAILED|main' show 2 State,Partition -X
}

@test "a script can rely on the job's line and the ranks" {
    prints '1|320000|320000' as user1 mpiacct -j 1 -X -nP --noconvert -o JobID,Sent,Received
    prints $'0|n1|pmix\n1|n1|pmix\n2|n2|pmix\n3|n2|pmix' \
        as user1 mpiacct -j 1.0 --ranks -nP -o Rank,Node,Source
}

@test "nodes and calls add up to the same" {
    prints $'n1|2|160000\nn2|2|160000' show 1 Node,Ranks,Sent --nodes
    prints 'MPI_Sendrecv|40|320000' show 1 Function,Calls,Sent --calls
    prints $'0|10\n1|10\n2|10\n3|10' show 1 Rank,Calls --calls
}

@test "fields that sacct has print as in sacct" {
    local fields=JobID,JobIDRaw,Account,State,ExitCode,Start,End,Elapsed,AllocCPUS,NNodes,NodeList
    eventually prints "$(sacct -j 1,2,3 -P -o $fields)" mpiacct -j 1,2,3 -P -o $fields
    fields=$fields,JobName,User,UID,Partition,QOS,Submit,Cluster%-7
    prints "$(sacct -j 1,3 -X -o $fields)" mpiacct -j 1,3 -X -o $fields
    prints "$(sacct -j 1 -X -p -o $fields)" mpiacct -j 1 -X -p -o $fields
}

@test "ids name jobs, steps and array tasks" {
    prints $'2.batch\n3_6\n3_6.batch' show 3_6,2.batch JobID
    prints $'1\n3_5\n3_6' show 3,1,1 JobID -X
}

@test "without -j, users get their own jobs and root gets all" {
    prints $'3_5\n3_6' as user2 mpiacct -XnP -o JobID
    prints $'1\n2\n3_5\n3_6' mpiacct -XnP -o JobID
}

@test "a job's name stays text" {
    prints 'a\x7cb\x1b[2J' show 2 JobName -X
    mpiacct -j 2 -X --json | grep -F '"job_name":"a|b\u001b[2J"'
}

@test "a person is told what is missing" {
    send-record --job 900 --ranks 3 --run-size 4
    run -0 mpiacct -j 900
    [[ $output == *'900 is partial: it lacks 1 of 4 ranks'* ]]
    run -0 mpiacct -j 2
    [[ $output == *'no MPI rank was seen'* ]]
    run -0 mpiacct -j 901
    [[ $output == 'mpiacct: no record of 901: not measured'* ]]
}

@test "each mistake gives one line and a failure" {
    refuses 'no field "Bogus"' mpiacct -o JobID,Bogus
    refuses '"1.x" is not a job id' mpiacct -j 1.x
    refuses 'width of Sent' mpiacct -o Sent%x
    refuses 'option --bogus' mpiacct --bogus
    refuses 'cannot open the store' mpiacct --db "$BATS_TEST_TMPDIR/none"
    echo CollectorPort=many >"$BATS_TEST_TMPDIR/conf"
    MPIACCT_CONF=$BATS_TEST_TMPDIR/conf refuses 'conf:1: CollectorPort' mpiacct
    refuses 'cannot write' sh -c 'mpiacct -j 1 >/dev/full'
    refuses 'cannot write' sh -c 'mpiacct -e >/dev/full'
}

@test "the file gives the same answers while the collector is away" {
    local answer
    answer=$(mpiacct -j 1 --ranks --json)
    clusterctl stop mpiacctd
    refuses 'cannot reach the collector at head:6821' mpiacct -j 1
    prints "$answer" mpiacct -j 1 --ranks --json --db "$CLUSTER_DIR/store/mpiacct.db"
    MPIACCT_DB=$CLUSTER_DIR/store/mpiacct.db prints 320000 show 1 Sent -X
    refuses 'Permission denied' as user1 mpiacct --db "$CLUSTER_DIR/store/mpiacct.db"
}

@test "root restores a backup that only root can read, into a file of the collector's" {
    local backup=$BATS_TEST_TMPDIR/private/backup.db new=$CLUSTER_DIR/store/restored.db
    local conf=$CLUSTER_DIR/etc/restored.conf
    mkdir --mode 700 "${backup%/*}"
    mpiacct-admin backup "$backup"
    echo "Storage=$new" >"$conf"
    MPIACCT_CONF=$conf mpiacct-admin move "$backup"
    prints 'mpiacct 600' stat --format '%U %a' "$new"
    prints "$(mpiacct --db "$CLUSTER_DIR/store/mpiacct.db" -j 1 --ranks -P)" \
        mpiacct --db "$new" -j 1 --ranks -P

    install --owner user1 --mode 600 "$backup" "$CLUSTER_DIR/home/user1"
    MPIACCT_CONF=$conf refuses 'mpiacct must own' clusterctl as user1 mpiacct-admin move backup.db
}

@test "MPIACCT_FORMAT sets the columns of jobs, unless an option does" {
    export MPIACCT_FORMAT=jobid,Sent%3 MPIACCT_DB=$CLUSTER_DIR/store/mpiacct.db
    prints '1|0.31M' mpiacct -j 1 -XnP --units=m
    prints '1|COMPLETED|0:0' mpiacct -j 1 -XnPb
    prints 1.0,1,4 mpiacct -j 1 --runs -n --csv -o JobID,Run,Ranks
    MPIACCT_FORMAT=Bogus refuses 'MPIACCT_FORMAT: there is no field' mpiacct
}

@test "every program has a man page that groff accepts, with each of its flags" {
    local program page flag
    for program in "$CLUSTER_DIR"/mpiacct/{,s}bin/*; do
        page=$(echo "$CLUSTER_DIR"/mpiacct/share/man/man?/"${program##*/}".?)
        prints '' sh -c "groff -man -ww -z $page 2>&1"
        for flag in $("$program" --help=flags); do
            grep -qF -- "${flag//-/\\-}" "$page"
        done
    done
    grep -q '^.B MPICoreHours' "$CLUSTER_DIR/mpiacct/share/man/man1/mpiacct.1"
    grep -q '^.B SummaryField' "$CLUSTER_DIR/mpiacct/share/man/man5/mpiacct.conf.5"
}

# completions WORD...: of the last word.
completions() {
    # shellcheck source=etc/completion.bash
    source "$CLUSTER_DIR/mpiacct/share/bash-completion/completions/$1"
    complete -p "$1" >/dev/null || return
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _mpiacct "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}"
}

@test "bash completes flags, fields and tasks" {
    prints --ranks completions mpiacct --ran
    prints JobID,MPIPct completions mpiacct -o JobID,mpip
    prints -Received completions mpiacct --sort = -rec
    prints main completions mpiacct-qacct -q m
    prints waste completions mpiacct-report wa
    prints user,day completions mpiacct-report usage by = user,d
    prints coverage completions mpiacct-report usage by = co
    prints topcount completions mpiacct-report usage top
    prints flush completions mpiacct-admin fl
}
