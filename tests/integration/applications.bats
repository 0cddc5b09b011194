#!/usr/bin/env bats
# Programs that nobody here wrote give the same results, and their messages add up.
# shellcheck disable=SC2016,SC2154 # jobs expand their own variables; jobs.bash sets job

load jobs

# same_results FILTER SRUN_ARGUMENT...: FILTER's view of the output is the same with the option.
same_results() {
    local bare
    run -0 user srun "${@:2}"
    bare=$("$1" <<<"$output")
    [[ $bare ]]
    job=$(next_job)
    run -0 user srun --mpi-volume=quiet "${@:2}"
    prints "$bare" "$1" <<<"$output"
    holds '.jobs[0] | .partial == false and .ranks >= 2' "$job" -X
}

POINT_TO_POINT='[.calls[] | select(.function | test("send|recv"; "i"))]'

all_that_was_sent_arrived() {
    holds "$POINT_TO_POINT | ([.[].sent] | add) as \$sent | \$sent > 0 and \$sent == ([.[].received] | add)" \
        "$job" --calls
}

thermo() {
    sed -n '/^ *Step /,/^Loop time/p' | grep -v '^Loop time'
}

MELT=(lmp -log none -in /usr/share/lammps/examples/melt/in.melt)

@test "LAMMPS" {
    same_results thermo "${FOUR_RANKS[@]}" "${MELT[@]}"
    all_that_was_sent_arrived
}

# Its E lines are the program's own point-to-point messages: bytes in column 4, number in 6.
@test "LAMMPS's point-to-point bytes and messages are those of Open MPI's own monitoring" {
    export OMPI_MCA_pml_monitoring_enable=2 OMPI_MCA_pml_monitoring_enable_output=3
    export OMPI_MCA_pml_monitoring_filename=$WORK/monitoring
    step --mpi-volume=quiet "${FOUR_RANKS[@]}" "${MELT[@]}"
    prints "$(awk '$1 == "E" { bytes += $4; messages += $6 } END { print bytes, messages }' "$WORK"/monitoring.*.prof)" \
        jq -r "$POINT_TO_POINT"' | "\([.[].sent] | add) \([.[].messages] | add)"' <(mpiacct -j "$job" --calls --json)
}

verdicts() {
    grep -E '^(Success|HPL_RnormI|PTRANS_residual|MPIFFT_maxErr|MPIRandomAccess_Errors)=' "$WORK/hpccoutf.txt"
    rm "$WORK/hpccoutf.txt"
}

@test "HPCC" {
    sed -E 's/^[0-9]+( +Ns)/100\1/; s/^[0-9]+( +Ps)/1\1/' /usr/share/doc/hpcc/examples/_hpccinf.txt >"$WORK/hpccinf.txt"
    same_results verdicts --nodes 1 --ntasks 2 hpcc
    all_that_was_sent_arrived
}

coordinates() {
    cksum <"$WORK/confout.gro"
    rm "$WORK/confout.gro"
}

@test "GROMACS" {
    export GMX_MAXBACKUP=-1
    printf '%s\n' '#include "oplsaa.ff/forcefield.itp"' '#include "oplsaa.ff/spce.itp"' \
        '[ system ]' water '[ molecules ]' >"$WORK/topol.top"
    printf '%s\n' nsteps=50 coulombtype=pme ld-seed=1 >"$WORK/grompp.mdp"
    user sh -c 'cat topol.top >water.top && gmx solvate -cs spc216 -box 3 -o conf.gro -p water.top &&
        gmx grompp -p water.top -maxwarn 1' &>"$BATS_TEST_TMPDIR/log"
    same_results coordinates --nodes 2 gmx_mpi mdrun -ntomp 1 -reprod
    all_that_was_sent_arrived
}

integrity() {
    grep -o '[0-9]* bytes.*Integrity check passed'
}

@test "NetPIPE" {
    same_results integrity --nodes 2 NPopenmpi -i -n 5 -u 1000000
    all_that_was_sent_arrived
}

untimed() {
    sed 's/= .* seconds//'
}

@test "mpi4py's own ring benchmark" {
    same_results untimed --nodes 2 /usr/bin/python3 -m mpi4py.bench ringtest --size 1000 --loop 50 --skip 0
    all_that_was_sent_arrived
    prints 100000 show "$job" Sent -X
}
