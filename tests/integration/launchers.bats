#!/usr/bin/env bats
# However the ranks are started, all are counted, once, on their nodes.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # jobs expand their own variables; jobs.bash sets job

load jobs

setup_file() {
    local library
    for library in $(mpi_names); do
        ! mpi_present "$library" || build "$library" ring
    done
}

# placed_as_printed TEXT: each rank's row names the node that the rank itself printed.
placed_as_printed() {
    prints "$(grep -E '^[0-9]+\|n[12]$' <<<"$1" | sort)" \
        jq -r '[.ranks[] | select(.source) | "\(.rank)|\(.node)"] | sort[]' \
        <(mpiacct -j "$job" --ranks --json)
}

one_whole_run() {
    ring_counted 4
    placed_as_printed "$1"
    holds '.jobs[0].partial == false and .jobs[0].load_balance > 0' "$job" -X
    holds 'all(.ranks[]; .total_cpu > 0 and .max_rss > 0 and .unfinished == 0)' "$job" --ranks
}

# every_launcher LIBRARY SOURCE
every_launcher() {
    local ring=./ring-$1 mpirun
    mpi_require "$1"
    mpirun=$(mpi_tool "$1" mpirun)

    step --mpi-volume=quiet --mpi="$(mpi_srun_type "$1")" "${FOUR_RANKS[@]}" "$ring"
    one_whole_run "$output"
    holds "all(.ranks[]; .source == \"$2\")" "$job" --ranks

    export SLURM_MPI_TYPE=none # for the srun in mpirun
    batch "$mpirun $ring" --mpi-volume=quiet "${FOUR_RANKS[@]}"
    one_whole_run "$(<"$WORK/$job.out")"

    job=$(next_job)
    run -0 user salloc --mpi-volume=quiet "${FOUR_RANKS[@]}" "$mpirun" "$ring"
    one_whole_run "$output"

    # Slurm 26.05 sets these in a batch script too, and Open MPI 4 then looks for srun's PMIx.
    [[ $1 != openmpi4 ]] || ring="env -u SLURM_STEP_ID -u SLURM_STEPID $ring"
    batch "$ring" --mpi-volume=quiet
    ring_counted 1
}

@test "Open MPI 4: srun, mpirun in sbatch and salloc, and no launcher" {
    every_launcher openmpi4 pmix
}

@test "Open MPI 5: srun, mpirun in sbatch and salloc, and no launcher" {
    every_launcher openmpi5 pmix
}

@test "MPICH 4: srun, mpirun in sbatch and salloc, and no launcher" {
    every_launcher mpich4 ledger
}

@test "MPICH 5: srun, mpirun in sbatch and salloc, and no launcher" {
    every_launcher mpich5 ledger
}

@test "the standard ABI: srun, mpirun in sbatch and salloc, and no launcher" {
    every_launcher abi1 ledger
}

@test "two libraries in one job each get their own back end" {
    batch 'srun ./ring-openmpi4; srun --mpi=pmi2 ./ring-mpich4' --mpi-volume=quiet "${FOUR_RANKS[@]}"
    ring_counted 8
    prints "Open MPI $(mpi_version openmpi4)"$'\n'"MPICH $(mpi_version mpich4)" \
        show "$job.0,$job.1" MPILibrary
}

@test "mpirun from a shell that is itself a step" {
    local library
    for library in openmpi4 mpich4; do
        batch "srun -N1 -n1 --mpi=none --overlap --preserve-env env SLURM_OVERLAP=1 \
            $(mpi_tool $library mpirun) -n 4 ./ring-$library" --mpi-volume=quiet "${FOUR_RANKS[@]}"
        ring_counted 4
    done
}

@test "--multi-prog names each rank's own program" {
    cp "$WORK/ring-openmpi4" "$WORK/second"
    printf '%s\n' '0-1 ./ring-openmpi4' '2-3 ./second' >"$WORK/programs"
    step --mpi-volume=quiet "${FOUR_RANKS[@]}" --multi-prog programs
    ring_counted 4
    prints $'ring-openmpi4\nring-openmpi4\nsecond\nsecond' show "$job" Program --ranks
}

@test "each task of an array is a job of its own" {
    local array task
    start_batch 'srun -n $SLURM_ARRAY_TASK_ID ./ring-openmpi4' --mpi-volume=quiet --array 1-3 --ntasks 3
    array=$job
    for task in 1 2 3; do
        job=${array}_$task ring_counted $task
    done
}

@test "a heterogeneous step is one run over its components" {
    job=$(next_job)
    run -0 user srun --mpi-volume -w n1 -n 1 ./ring-openmpi4 : -w n2 -n 3 ./ring-openmpi4
    [[ $output == *'mpiacct: 4 ranks, '* && $output != *partial* ]]
    eventually prints "$job+0|1|1|80000"$'\n'"$job+1|3|3|240000" show "$job" JobID,Ranks,RanksExpected,Sent -X
    placed_as_printed "$output"
    holds 'all(.ranks[]; .source == "pmix")' "$job" --ranks
    holds 'all(.jobs[]; .partial == false)' "$job" -X
}

@test "each run of a requeued job has its own ranks" {
    start_batch 'srun -n $((1 + ${SLURM_RESTART_COUNT:-0})) ./ring-openmpi4
        [ -n "$SLURM_RESTART_COUNT" ] || sleep 60' --mpi-volume=quiet --ntasks 2 --requeue
    eventually prints 1 show "$job.0" Ranks
    scontrol requeue "$job"
    eventually prints PENDING squeue --noheader --jobs "$job" --format %T
    # slurmd refuses a job in the second in which it has killed it.
    scontrol update "JobId=$job" StartTime=now+2
    eventually prints $'1|80000\n2|160000' show "$job" Ranks,Sent -X -D
}

@test "overlapping steps keep their own ranks" {
    batch 'srun --overlap ./ring-openmpi4 & srun --overlap -n 2 ./ring-openmpi4; wait' \
        --mpi-volume=quiet "${FOUR_RANKS[@]}"
    ring_counted 6
    holds '[.jobs[].ranks | select(. > 0)] | sort == [2, 4]' "$job.0,$job.1"
}

@test "spawned ranks are a run of their own" {
    local library
    export SLURM_MPI_TYPE=none PRTE_MCA_hwloc_default_binding_policy=none
    # Debian's MPICH cannot spawn.
    for library in openmpi4 openmpi5 mpich5; do
        mpi_present $library || continue
        batch "$(mpi_tool $library mpirun) -n 1 ./ring-$library spawn" --mpi-volume=quiet --nodes 1 --ntasks 3
        ring_counted 3
        prints $'0\n0\n1' sort <(show "$job" Rank --ranks)
    done
}

@test "two of MPICH's mpirun at once are two runs, in whatever order their ranks start" {
    cp "$WORK/ring-mpich4" "$WORK/second"
    local mpirun='mpirun.mpich -launcher fork -hosts localhost -n 2'
    batch "$mpirun sh -c 'sleep \$PMI_RANK; exec ./ring-mpich4' &
        $mpirun sh -c 'sleep 0.5; exec ./second'; wait" --mpi-volume=quiet --nodes 1 --ntasks 4
    ring_counted 4
    holds '[.ranks | group_by(.run)[] | map(.program)] | sort ==
        [["ring-mpich4", "ring-mpich4"], ["second", "second"]]' "$job" --ranks
}

@test "a thousand runs in one step" {
    PATIENCE=200 batch 'seq 1000 | xargs -P 4 -I N ./ring-mpich4 >/dev/null' --mpi-volume=quiet
    ring_counted 1000
}

@test "the extern step is left alone, and a step keeps its name" {
    echo PrologFlags=Contain >>"$SLURM_CONF"
    sed -i 's|proctrack/linuxproc|proctrack/pgid|' "$SLURM_CONF"
    for service in slurmctld slurmd-n1 slurmd-n2; do
        clusterctl stop $service
        clusterctl start $service
    done
    step --mpi-volume=quiet "${FOUR_RANKS[@]}" ./ring-openmpi4
    eventually prints "$job|ring-openmpi4"$'\n'"$job.extern|extern"$'\n'"$job.0|ring-openmpi4" \
        sacct -a -nP -j "$job" -o JobID,JobName
    prints "$job"$'\n'"$job.0" show "$job" JobID
}
