# shellcheck shell=bash
# The stages that turn empty hosts into a Slurm cluster.

set_environment() {
    # These would point at another cluster or job, or change what commands print.
    unset "${!SLURM@}" "${!SBATCH_@}" "${!SALLOC_@}" "${!SRUN_@}" "${!SACCT_@}" "${!SQUEUE_@}" \
        "${!SINFO_@}" "${!SCANCEL_@}" "${!SCONTROL_@}" "${!_SLURM_@}" "${!PMI_@}" "${!PMIX_@}" \
        "${!MYSQL_@}" MPIACCT_CONF MPIACCT_DB MPIACCT_FORMAT XDG_RUNTIME_DIR

    export SLURM_CONF=$CLUSTER_DIR/etc/slurm.conf
    export TMPDIR=$CLUSTER_DIR/tmp
    export PATH=$CLUSTER_DIR/bin:$CLUSTER_DIR/mpiacct/bin:$CLUSTER_DIR/mpiacct/sbin:$PATH
    export PKG_CONFIG_PATH=$CLUSTER_DIR/mpiacct/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}

    # The CPUs are made up, so ranks must share the real ones.
    export OMPI_MCA_mpi_yield_when_idle=1
    export OMPI_MCA_hwloc_base_binding_policy=none
    # MPICH 4.0 hangs in MPI_Finalize over UCX's TCP, so its ranks share memory between nodes too.
    export UCX_TLS=self,sysv
}

create_directories() {
    mkdir "$CLUSTER_DIR"/{bin,lib,log,pid,spool}
    mkdir -m 1777 "$CLUSTER_DIR/tmp"
    install -d -o mysql -g mysql /run/mysqld
}

# install_files LIB CPUS: copies, since users may be unable to read the checkout.
install_files() {
    local etc=$CLUSTER_DIR/etc
    install -m 644 "$1"/etc/* "$etc"
    sed -i "s/@CPUS@/$2/" "$etc/slurm.conf"
    chown slurm: "$etc/slurmdbd.conf"
    chmod 600 "$etc/slurmdbd.conf"

    install -m 644 "$1"/{../common,hosts,users,services}.sh "$CLUSTER_DIR/lib"
    install "$1/clusterctl" "$CLUSTER_DIR/bin"
    # /usr/bin/mpirun puts its own directory first in PATH, whichever Slurm we run.
    [[ ! -e /usr/bin/srun ]] || mount_private --bind "$(command -v srun)" /usr/bin/srun
}

install_mpiacct() {
    cp -R "$1/." "$CLUSTER_DIR/mpiacct"
    chmod -R a+rX "$CLUSTER_DIR/mpiacct"
    install -d -m 700 -o mpiacct -g mpiacct "$CLUSTER_DIR/store"
    echo "optional $CLUSTER_DIR/mpiacct/lib/slurm/spank_mpiacct.so" \
        >"$CLUSTER_DIR/etc/plugstack.conf"
}

# quietly COMMAND...: show COMMAND's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1 </dev/null) || die "'$*' failed:"$'\n'"$(tail -n 20 <<<"$output")"
}

start_munge() {
    install -m 600 -o munge <(head -c 128 /dev/urandom) "$CLUSTER_DIR/home/munge/key"
    service_launch munged
    [[ ! -L $NODE_MUNGE_SOCKET ]] || service_start "${NODES[@]/#/munged-}"
}

# slurmdbd would make its database itself, but with MariaDB 11.8's client it then fails.
start_database() {
    quietly clusterctl as mysql mariadb-install-db --defaults-file="$CLUSTER_DIR/etc/mariadb.cnf" \
        --skip-test-db --skip-name-resolve
    service_start mariadb
    quietly mariadb --no-defaults --execute "
        CREATE DATABASE slurm_acct_db;
        CREATE USER slurm@'127.0.0.1' IDENTIFIED BY 'slurm';
        GRANT ALL ON slurm_acct_db.* TO slurm@'127.0.0.1'"
}

nodes_are_idle() {
    [[ $(sinfo --noheader --format %T) == idle ]]
}

start_slurm() {
    start_munge
    start_database
    service_await munged
    service_start slurmdbd
    quietly sacctmgr --immediate load "$CLUSTER_DIR/etc/associations.cfg"
    service_start slurmctld
    service_start "${NODES[@]/#/slurmd-}"
    poll "$START_SECONDS" nodes_are_idle || service_fail slurmctld "does not see all nodes idle"
}
