#!/usr/bin/env bats
# Ranks inside Apptainer, whose image has the machine's /usr and nothing of ours.
# shellcheck disable=SC2016,SC2154 # jobs expand their own variables; jobs.bash sets job

load jobs

IMAGE=$WORK/image

setup_file() {
    build openmpi4 ring
    mkdir -p "$IMAGE"/{usr,etc/{alternatives,openmpi},proc,sys,dev,tmp,var/tmp}
    touch "$IMAGE"/etc/{passwd,group,hosts,ld.so.cache}
    for name in bin sbin lib lib64; do
        ln -s "usr/$name" "$IMAGE/$name"
    done
    chown -R user1 "$IMAGE"
}

setup() {
    local apptainer=$MPI_CACHE/apptainer/bin
    [[ -x $apptainer/apptainer ]] || skip "Apptainer is not installed; scripts/install-mpis needs micromamba"
    # What any Open MPI job in a container needs: its libraries, and the PMIx server's files.
    CONTAINED="$apptainer/apptainer exec --bind /usr,/etc/alternatives,/etc/openmpi,/etc/ld.so.cache"
    CONTAINED+=",$CLUSTER_DIR/tmp,$CLUSTER_DIR/spool/slurmd $IMAGE"
    export OMPI_MCA_btl_vader_single_copy_mechanism=none
}

# as_without_option SCRIPT: a batch job's output and errors are the same when it is measured.
as_without_option() {
    local bare
    batch "$1" "${FOUR_RANKS[@]}"
    bare=$(sort "$WORK/$job.out")
    batch "$1" --mpi-volume=quiet "${FOUR_RANKS[@]}"
    prints "$bare" sort "$WORK/$job.out"
}

@test "the image cannot see the installation by itself" {
    # shellcheck disable=SC2086 # a list of words
    run -1 user srun $CONTAINED test -e "$CLUSTER_DIR/mpiacct/lib/mpiacct"
}

@test "srun's ranks are counted, and stderr is unchanged" {
    as_without_option "srun $CONTAINED ./ring-openmpi4"
    ring_counted 4
    holds 'all(.ranks[]; .source == "pmix" and .finalize_time != null)' "$job" --ranks
}

@test "mpirun's ranks are counted, beside a script's own bind variables" {
    local variable
    for variable in APPTAINER_BIND SINGULARITY_BIND; do
        as_without_option "export $variable=/etc/debian_version
            mpirun.openmpi -x $variable $CONTAINED sh -c 'cat /etc/debian_version && ./ring-openmpi4'"
        ring_counted 4
    done
}
