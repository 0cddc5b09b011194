# shellcheck shell=bash
# What sites commonly change in Slurm, for scripts/cluster --with. Each is a function with_NAME.

setting_names() {
    compgen -A function with_ | sed 's/^with_//' | paste --serial --delimiters ' '
}

# add_parameter KEY WORD: to a list in slurm.conf.
add_parameter() {
    grep -q "^$1=" "$SLURM_CONF" || echo "$1=" >>"$SLURM_CONF"
    sed -i "/^$1=/ { s|\$|,$2|; s|=,|=| }" "$SLURM_CONF"
}

# Slurm refuses the extern step under proctrack/linuxproc.
add_extern_step() {
    sed -i 's|proctrack/linuxproc|proctrack/pgid|' "$SLURM_CONF"
    grep -q '^PrologFlags=' "$SLURM_CONF" || add_parameter PrologFlags Contain
}

# Only a Slurm built with --enable-multiple-slurmd, as Debian's is, lets two nodes share a munged.
with_node_munge() {
    local node
    sed -i "s|^AuthInfo=.*|AuthInfo=socket=$NODE_MUNGE_SOCKET|" "$SLURM_CONF"
    # At munge's default path PMIx would use it too, which conda-forge's cannot.
    export PMIX_MCA_psec=native
    mkdir -p "${NODE_MUNGE_SOCKET%/*}"
    ln -sf "$MUNGE_SOCKET" "$NODE_MUNGE_SOCKET"
    for node in "${NODES[@]}"; do
        install -d -o munge "$CLUSTER_DIR/hosts/$node${NODE_MUNGE_SOCKET%/*}"
    done
}

# From Slurm 24.05.
with_contain_spank() {
    add_parameter SlurmdParameters contain_spank
}

# From 24.05.
with_stepmgr() {
    add_extern_step
    add_parameter SlurmctldParameters enable_stepmgr
}

# Slurm keeps a job's mount namespace by a bind mount, which Linux refuses unless that namespace has
# a higher number than slurmd's. Linux 6.18 gives numbers in order only on each CPU.
allow_job_namespaces() {
    add_extern_step
    taskset --pid --cpu-list "$(($(ps -o psr= $$)))" $$ >/dev/null
}

# Since 25.11 Slurm's own name for it is namespace/tmpfs.
with_tmpfs() {
    allow_job_namespaces
    add_parameter JobContainerType job_container/tmpfs
    printf '%s\n' AutoBasePath=true "BasePath=$CLUSTER_DIR/spool/jobs" \
        >"$CLUSTER_DIR/etc/job_container.conf"
}

# From 25.11.
with_namespaces() {
    allow_job_namespaces
    add_parameter NamespaceType namespace/linux
    cat >"$CLUSTER_DIR/etc/namespace.yaml" <<END
defaults:
  auto_base_path: true
  base_path: $CLUSTER_DIR/spool/jobs
  clone_ns_flags: [CLONE_NEWNS, CLONE_NEWPID, CLONE_NEWUSER]
END
}

# services.sh then starts each slurmd with --conf-server. It has no AuthInfo as yet.
with_configless() {
    with_node_munge
    add_parameter SlurmctldParameters enable_configless
    mount_private -t tmpfs -o mode=755 etc /etc/slurm
    ln -s "$CLUSTER_DIR/etc/mpiacct.conf" /etc/slurm
}

# From 23.11. munged still runs, for mpiacct alone.
with_auth_slurm() {
    install -m 600 -o slurm <(head -c 128 /dev/urandom) "$CLUSTER_DIR/etc/slurm.key"
    sed -i '/^AccountingStoragePass=/d; s|^AuthInfo=.*|AuthType=auth/slurm|' \
        "$SLURM_CONF" "$CLUSTER_DIR/etc/slurmdbd.conf"
    add_parameter CredType cred/slurm
    install -d -o slurm /run/slurmctld /run/slurmdbd
}
