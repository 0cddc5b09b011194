#!/usr/bin/env bats
# Follows docs/admin.md from top to bottom, with the commands and settings taken from the page.
# The cluster has its users already, and neither apt nor systemd:
# scripts/check-release runs the real ones.

# shellcheck disable=SC2016 # for the shells of jobs
load site

GUIDE=$BATS_TEST_DIRNAME/../../docs/admin.md

# guide SECTION [NUMBER]: that block of code, with the cluster's paths.
guide() {
    awk -v section="## $1" -v wanted="${2:-1}" '
        /^## / { here = $0 == section }
        here && /^```/ { fences++; next }
        here && fences == 2 * wanted - 1' "$GUIDE" |
        sed "s|/etc/slurm|$ETC|g; s|/usr/share|$PREFIX/share|g" | grep .
}

# follow HOST SECTION [NUMBER]
follow() {
    local commands
    commands=$(guide "${@:2}")
    PATH=$CLUSTER_DIR/stand-ins:$PATH clusterctl on "$1" bash -ec "$commands"
}

set_as_in() {
    local settings
    settings=$(guide "$1")
    configure "$settings"
}

setup_file() {
    install -D /bin/true "$CLUSTER_DIR/stand-ins/apt"
    install /dev/stdin "$CLUSTER_DIR/stand-ins/systemctl" <<'END'
#!/bin/bash
case $* in
'enable --now mpiacctd') clusterctl start mpiacctd ;;
'disable --now mpiacctd') clusterctl stop mpiacctd ;;
'try-restart mpiacctd') clusterctl stop mpiacctd && clusterctl start mpiacctd ;;
*) [[ $* == 'enable --now mpiacct-flush.timer' ]] ;;
esac
END
    build openmpi4 ring
    cp "$WORK/ring-openmpi4" "$WORK/lmp"
    echo 'PartitionName=debug Nodes=ALL' >>"$ETC/slurm.conf"
    scontrol create PartitionName=debug Nodes=ALL

    # A site that has never seen mpiacct.
    clusterctl stop mpiacctd
    sacctmgr --immediate delete user mpiacct
    rm "$STACK"
}

# measured USER SRUN_ARGUMENT...: the job's tasks get the shim. The job must succeed either way.
measured() {
    local preload
    preload=$(as "$1" srun "${@:2}" sh -c 'echo "$LD_PRELOAD"') || exit
    [[ $preload == *libmpiacct* ]]
}

has_summary() {
    [[ $(sacct -j "$1" -X -nP -o SystemComment) == '{"mpiacct":1,"ranks":4,'* ]]
}

@test "install" {
    run ! user srun --mpi-volume true
    follow head Install 2
    follow n1 Install 3
    mpiacct-admin check
    step --mpi-volume=quiet "${FOUR_RANKS[@]}" ./ring-openmpi4
    ring_counted 4
    eventually has_summary "$job"
    echo "$job" >"$BATS_FILE_TMPDIR/first-job"
    run -1 measured user1
}

@test "try on one partition" {
    set_as_in 'Try on one partition'
    step --partition debug "${FOUR_RANKS[@]}" ./ring-openmpi4
    ring_counted 4
    run -1 measured user1 --partition debug --mpi-volume=off
    run -1 measured user1 --partition main
    measured user1 --partition main --mpi-volume
}

@test "switch on for all" {
    set_as_in 'Switch on for all'
    step --partition main "${FOUR_RANKS[@]}" ./ring-openmpi4
    ring_counted 4
    measured user2 --partition debug
}

@test "exclude a user or a program" {
    set_as_in 'Exclude a user or a program'
    run -1 measured user2
    measured user2 --mpi-volume
    measured user1
    step sh -c ./lmp
    prints '|lmp is in ExcludePrograms' show "$job" Sent,Note --ranks
    step --mpi-volume=quiet "${FOUR_RANKS[@]}" ./lmp
    ring_counted 4
}

@test "switch off, with scripts that carry the option" {
    set_as_in 'Switch off'
    run -1 measured user1 --mpi-volume
    printf '%s\n' '#!/bin/sh' '#SBATCH --mpi-volume=detail' 'srun --mpi-volume ./ring-openmpi4' \
        >"$WORK/script"
    job=$(user sbatch --parsable --output /dev/null --ntasks 2 script)
    eventually prints COMPLETED sacct -j "$job" -X -nP -o State
    not_recorded "$job"
}

@test "upgrade Slurm, while a measured job runs" {
    configure
    local running
    running=$(next_job)
    user srun --mpi-volume "${FOUR_RANKS[@]}" sh -c \
        'touch "started-$SLURM_PROCID"; until [ -e go ]; do sleep 0.1; done; ./ring-openmpi4' 3>&- &
    eventually test -e "$WORK/started-0" -a -e "$WORK/started-3"

    cp "$PLUGIN" "$BATS_TEST_TMPDIR"
    install_older_plugin
    user srun --nodes 2 ./ring-openmpi4
    run ! user srun --mpi-volume true
    run -1 follow head 'Upgrade Slurm'
    [[ $output == *'FAIL  plugin '* ]]
    prints '' sinfo --noheader --states drain --format %N

    install "$BATS_TEST_TMPDIR/${PLUGIN##*/}" "$PLUGIN"
    follow head 'Upgrade Slurm'
    touch "$WORK/go"
    wait $!
    job=$running
    ring_counted 4
    measured user1 --mpi-volume
}

@test "remove" {
    set_as_in 'Switch off'
    follow n1 Remove 1
    follow head Remove 2
    rm -r "$PREFIX"
    step "${FOUR_RANKS[@]}" ./ring-openmpi4
    prints '' sacctmgr --noheader show user mpiacct
    has_summary "$(<"$BATS_FILE_TMPDIR/first-job")"
}
