#!/usr/bin/env bats
# However a job ends, the counts so far are kept, and its status is what it would have been.
# shellcheck disable=SC2154 # jobs.bash sets job

load jobs

setup_file() {
    local library
    for library in $(mpi_names); do
        ! mpi_present "$library" || build "$library" ring
    done
    # Slurm's shortest time limit runs while the other tests do.
    start_batch 'srun ./ring-openmpi4 end=hang' --mpi-volume=quiet --time 1 --nodes 1 --ntasks 2
    export LIMITED=$job
}

# ended_in CALL: rank 0's last call was that, and the other three waited for it in MPI_Recv.
ended_in() {
    ring_counted 4
    holds "[.ranks[].last_call] == [$1, \"MPI_Recv\", \"MPI_Recv\", \"MPI_Recv\"] and
        all(.ranks[]; .unfinished == 1 and .source == \"ledger\") and
        all(.ranks[1:][]; .mpi_time > 0.45 and .mpi_time <= .rank_time)" "$job" --ranks
}

# ends HOW CALL [LIBRARY...]
ends() {
    local library mpi
    for library in openmpi4 mpich4 "${@:3}"; do
        mpi_present "$library" || continue
        mpi=$(mpi_srun_type "$library")
        job=$(next_job)
        run ! user srun --mpi-volume=quiet --kill-on-bad-exit --mpi="$mpi" "${FOUR_RANKS[@]}" \
            "./ring-$library" "end=$1"
        ended_in "$2"
        holds 'all(.ranks[]; .total_cpu > 0)' "$job" --ranks
    done
}

hanging() {
    eventually grep -q hanging "$WORK/$job.out"
}

@test "MPI_Abort" {
    ends abort '"MPI_Abort"' openmpi5 mpich5
}

@test "a segmentation fault" {
    ends segfault null
}

@test "SIGKILL, as from the out-of-memory killer" {
    ends kill null openmpi5 abi1
}

@test "exit without MPI_Finalize" {
    ends exit null
}

@test "the exit status is the same with and without the option" {
    local how bare
    for how in segfault kill exit; do
        run user srun ./ring-openmpi4 "end=$how"
        bare=$status
        run "-$bare" user srun --mpi-volume ./ring-openmpi4 "end=$how"
        ((bare != 0))
    done
}

@test "scancel, under srun and both mpiruns" {
    local command
    for command in 'srun ./ring-openmpi4' 'mpirun.openmpi ./ring-openmpi4' 'mpirun.mpich ./ring-mpich4'; do
        start_batch "$command end=hang" --mpi-volume=quiet "${FOUR_RANKS[@]}"
        hanging
        scancel "$job"
        ended_in null
        eventually job_is_over "$job"
    done
}

@test "one rank that never finalizes does not cost the others their records" {
    start_batch 'srun ./ring-openmpi4 linger' --mpi-volume=quiet "${FOUR_RANKS[@]}"
    hanging
    scancel "$job"
    ring_counted 4
    prints $'1|ledger\n0|pmix\n0|pmix\n0|pmix' show "$job" Unfinished,Source --ranks
}

@test "ranks that outlive the batch script" {
    batch "mpirun.openmpi ./ring-openmpi4 end=hang &
        until grep -q hanging \$SLURM_JOB_ID.out; do sleep 0.1; done" --mpi-volume=quiet "${FOUR_RANKS[@]}"
    ended_in null
}

@test "a rank that forks, calls system or execs is counted once" {
    local action
    for action in fork exec; do
        step --mpi-volume=quiet "${FOUR_RANKS[@]}" ./ring-openmpi4 $action
        ring_counted 4
        holds '.jobs[0].unfinished == 0' "$job" -X
    done
}

@test "the time limit" {
    job=$LIMITED
    scontrol update "JobId=$job" EndTime=now+2
    eventually prints TIMEOUT show "$job" State -X
    ring_counted 2
    prints $'1|\n1|MPI_Recv' show "$job" Unfinished,LastCall --ranks
}
