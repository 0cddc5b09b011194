# shellcheck shell=bash
# The cluster's hosts. Each is a set of namespaces, held open by one process.

export CLUSTER_DIR=/run/cluster
NODES=(n1 n2)
declare -A ADDRESS=([head]=10.77.0.1 [n1]=10.77.0.11 [n2]=10.77.0.12)

# host_command HOST: set the array ENTER to a prefix that runs a command on HOST.
host_command() {
    local pid=1
    [[ $1 && -v ADDRESS[$1] ]] || die "unknown host '$1'; the hosts are head ${NODES[*]}"
    [[ $1 == head ]] || pid=$(<"$CLUSTER_DIR/hosts/$1/pid")
    # Entering a mount namespace would leave a chroot, but for --root and --wd.
    ENTER=(nsenter --target "$pid" --mount --net --uts --ipc --root --wd --)
}

on_host() {
    host_command "$1"
    "${ENTER[@]}" "${@:2}"
}

# Without --no-mtab, mount would write to the machine's own /run.
mount_private() {
    mount --no-mtab "$@"
}

# replace_file PATH: cover PATH with standard input, for the cluster only.
replace_file() {
    local copy=$CLUSTER_DIR/etc/${1##*/}
    cat >"$copy"
    mount_private --bind "$copy" "$1"
}

# become_host NAME: what head and nodes alike do in their new namespaces.
become_host() {
    echo "$1" >/proc/sys/kernel/hostname
    mount_private -t tmpfs -o mode=1777 shm /dev/shm
    # A new sysfs lists this host's interfaces, and hides the machine's cgroups.
    mount_private -t sysfs sysfs /sys
    ip link set lo up
}

create_head() {
    local host
    mount_private -t tmpfs -o mode=755 run /run
    mkdir -p "$CLUSTER_DIR/etc"
    become_host head
    ip link add eth0 type bridge
    ip address add "${ADDRESS[head]}/24" dev eth0
    ip link set eth0 up
    replace_file /etc/hosts < <(
        echo "127.0.0.1 localhost"
        for host in "${!ADDRESS[@]}"; do
            echo "${ADDRESS[$host]} $host"
        done
    )
}

# become_node NAME: the node's own directories are parts of hosts/NAME, so that
# a test on the head can look into them.
become_node() {
    local own=$CLUSTER_DIR/hosts/$1
    become_host "$1"
    mount_private --bind "$CLUSTER_DIR" "$own/run/cluster"
    mount_private --rbind "$own/run" /run
    mount_private --bind "$own/spool" "$CLUSTER_DIR/spool"
    mount_private --bind "$own/tmp" "$CLUSTER_DIR/tmp"
}

create_node() {
    local own=$CLUSTER_DIR/hosts/$1 pid
    mkdir -p "$own"/{run/cluster,spool/slurmd}
    mkdir -m 1777 "$own/tmp"
    mkdir -m 700 "$own/spool/mpiacct"

    # The holder prints its pid once the node is ready, and nothing on failure.
    read -r pid < <(
        setsid --fork unshare --mount --net --uts bash -ec "
            $(declare -f mount_private become_host become_node)
            become_node $1
            echo \$\$
            exec sleep infinity &>/dev/null" </dev/null
    ) || die "cannot create node $1"
    echo "$pid" >"$own/pid"

    ip link add "to-$1" type veth peer name eth0 netns "$pid"
    ip link set "to-$1" master eth0 up
    on_host "$1" ip address add "${ADDRESS[$1]}/24" dev eth0
    on_host "$1" ip link set eth0 up
}
