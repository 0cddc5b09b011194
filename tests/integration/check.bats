#!/usr/bin/env bats
# mpiacct-admin check, against faults that are really there. Where its fix is a command, that runs.

load site

LIB=$PREFIX/lib/mpiacct
STORE=$CLUSTER_DIR/store
N1_SPOOL=$CLUSTER_DIR/hosts/n1/spool/mpiacct

setup_file() {
    cp -a "$PREFIX" "$ETC" "$BATS_FILE_TMPDIR"
    # Asking each mpicc takes most of a check's time, so one test alone has them on PATH.
    mkdir "$CLUSTER_DIR/tools"
    ln -s "$(command -v mpiacct-admin)" "$CLUSTER_DIR/tools"
    for tool in scontrol sacctmgr srun timeout env true; do
        ln -s "$(type -P "$tool")" "$CLUSTER_DIR/tools"
    done
}

teardown() {
    cp -a "$BATS_FILE_TMPDIR"/etc/{mpiacct,plugstack,slurm}.conf "$ETC"
    cp -a --remove-destination "$BATS_FILE_TMPDIR/mpiacct/lib" "$PREFIX"
}

# check HOST [USER]: sets status and output. Each problem must come with a fix.
check() {
    local search=${SEARCH:-$CLUSTER_DIR/tools}
    host=$1
    run clusterctl on "$host" clusterctl as "${2:-root}" env PATH="$search" mpiacct-admin check
    echo "$output"
    awk 'problem != ($1 == "fix:") { exit 1 } { problem = $1 ~ /FAIL|warn/ }' <<<"$output"$'\n'.
    [[ $status == "$(grep -q ^FAIL <<<"$output" && echo 1 || echo 0)" ]]
}

# finds VERDICT SUBJECT PATTERN [PATTERN_OF_FIX]: sets fix.
finds() {
    local found
    found=$(grep -E -A1 -m1 "^$1 +$2 +.*$3" <<<"$output")
    fix=${found#*fix: }
    [[ $fix =~ ${4-} ]]
}

verdicts() {
    cut -c1-16 <<<"$output" | uniq | xargs
}

# Runs the command at the end of the last fix, and sees that it helps.
fix_works() {
    clusterctl on "$host" bash -c "${fix##*: }" <<<y
    check "$host"
    [[ $status == 0 ]]
}

@test "a sound cluster passes on each kind of host, for root and for users" {
    local common='ok settings ok slurm ok plugstack ok plugin ok back ends ok munge ok collector'
    SEARCH=$PATH check head
    prints "$common ok slurmdbd ok store skip spool" verdicts
    SEARCH=$PATH check n1
    prints "$common ok slurmdbd skip store ok spool" verdicts
    SEARCH=$PATH check n1 user1
    prints "$common ok slurmdbd skip store skip spool" verdicts
    check head user1
    finds skip store 'only root and mpiacct'
    check head mpiacct
    finds ok store "$STORE/mpiacct.db"

    # Without its slurmd and its spool, a node is a login node.
    clusterctl stop slurmd-n2
    rmdir "$CLUSTER_DIR/hosts/n2/spool/mpiacct"
    SEARCH=$PATH check n2 user1
    prints "$common ok slurmdbd skip store skip spool" verdicts
    finds ok slurm 'no slurmd runs here'
    clusterctl start slurmd-n2
}

@test "settings: a bad line, wrong names, and a file that users cannot read" {
    configure Mesure=all Partitions=main,gpu ExcludeUsers=user1,usr2
    check n1
    finds FAIL settings 'mpiacct.conf:[0-9]+: unknown key "Mesure"'
    finds warn settings '"usr2", who is no user' 'login names'
    finds warn slurm 'Partitions has "gpu"' sinfo
    finds ok collector answers
    configure
    chmod 600 "$CONF"
    check n1
    finds FAIL settings 'users cannot read' chmod
    fix_works
}

@test "slurm: no slurm.conf, or no commands" {
    SLURM_CONF=$ETC/none/slurm.conf MPIACCT_CONF=$CONF check n1
    finds warn slurm 'cannot read' SLURM_CONF
    finds ok collector answers
    sed -i /CollectorHost/d "$CONF"
    SLURM_CONF=$ETC/none/slurm.conf MPIACCT_CONF=$CONF check n1
    finds FAIL slurm 'cannot read' CollectorHost
    SEARCH=$PREFIX/sbin check n1
    finds warn slurm 'cannot ask Slurm' PATH
    finds skip plugin "Slurm's commands"
}

@test "plugstack: the line is missing, or in a file that Slurm does not take in" {
    mkdir -p "$ETC/stack.d/more"
    echo "include more/*.conf # nested, and relative to this file" >"$ETC/stack.d/a.conf"
    mv "$STACK" "$ETC/stack.d/more/b.txt"
    echo -n "include $ETC/stack.d/*.conf" >"$STACK"
    run ! srun --mpi-volume true
    check n1
    finds FAIL plugstack 'does not load the plugin' include
    fix_works

    mv "$ETC"/stack.d/more/b.{txt,conf}
    check n1
    finds FAIL plugstack "in both $ETC/stack.d/more/b.conf:1 and $PREFIX/share/mpiacct/plugstack.conf:2"

    echo "PlugStackConfig=$ETC/stack.d/a.conf" >>"$ETC/slurm.conf"
    check n1
    finds ok plugstack more/b.conf:1
    finds ok plugin 'srun takes --mpi-volume'
}

@test "plugstack: lines that Slurm ignores or misreads" {
    echo "Include $PREFIX/share/mpiacct/plugstack.conf" >"$STACK"
    run ! srun --mpi-volume true
    check n1
    finds FAIL plugstack 'ignores .*:1, which starts with "Include"' 'lower case'

    printf 'optional %s\r\n' "$PLUGIN" >"$STACK"
    run ! srun --mpi-volume true
    check n1
    finds FAIL plugstack 'carriage return' sed
    fix_works

    echo 'include plugstack.conf' >"$STACK"
    check n1
    finds FAIL plugstack 'in a circle'
}

@test "plugstack: required, and the plugin's arguments" {
    echo "required $PLUGIN Measure=all conf=$ETC/none.conf" >"$STACK"
    check n1
    finds warn plugstack 'says required' optional
    finds FAIL plugstack 'unknown argument Measure=all'
    finds FAIL plugstack "cannot read $ETC/none.conf" conf=
    cp "$CONF" "$ETC/other.conf"
    echo "optional $PLUGIN conf=$ETC/other.conf" >"$STACK"
    check n1
    finds warn plugstack "the plugin reads $ETC/other.conf" link
    ln -sf "$CONF" "$ETC/other.conf"
    check n1
    run ! grep ^warn <<<"$output"
}

@test "plugin: missing, unreadable, damaged, or behind another's failure" {
    echo 'optional spank_mpiacct.so' >"$STACK"
    check n1
    finds FAIL plugin 'cannot find spank_mpiacct.so in PluginDir' 'full path'
    printf '%s\n' "required $ETC/none.so" "optional $PLUGIN" >"$STACK"
    check n1
    finds FAIL plugin 'srun does not take --mpi-volume'
    echo "optional $PLUGIN" >"$STACK"
    chmod 700 "${PLUGIN%/*}"
    check n1
    finds FAIL plugin 'users cannot read' "o\+x ${PLUGIN%/*}$"
    fix_works
    rm "$PLUGIN"
    check n1
    finds FAIL plugin 'cannot find' install
    echo damaged >"$PLUGIN"
    check n1
    finds FAIL plugin 'cannot load' install
}

@test "plugin: built for another release of Slurm" {
    install_older_plugin
    run ! srun --mpi-volume true
    check n1 user1
    finds FAIL plugin 'built for Slurm 21.08, but the running slurmd is [0-9.]+$' build
    check head
    finds FAIL plugin "built for Slurm 21.08, but this host's srun is [0-9.]+$" build
}

@test "back ends: an MPI on PATH has none, or one is stale, or the shim does not load" {
    local other=$CLUSTER_DIR/other-mpi
    rm "$LIB"/mpi-mpich*.so
    install -D <(echo 'echo cc') "$other/mpicc"
    SEARCH=$other:$other/.:$PATH check n1
    finds FAIL 'back ends' 'mpicc.mpich is on PATH, and its back end mpich[0-9] is missing' \
        'make install-mpi MPICC=/.*/mpicc.mpich'
    finds warn 'back ends' "cannot tell that $other/mpicc is counted"
    prints 1 grep -c 'cannot tell' <<<"$output"

    cc -shared -x c -o "$LIB/mpi-mpich4.so" - <<<'int mpiacct_backend_0;'
    rm "$LIB/libmpiacct.so" && echo damaged >"$LIB/libmpiacct.so"
    check n1
    finds FAIL 'back ends' 'mpi-mpich4.so is damaged, or left from another version' install-mpi
    finds FAIL 'back ends' 'a measured job would print: .*cannot be preloaded' install

    rm "$LIB"/*.so
    check n1
    finds FAIL 'back ends' 'cannot find .*libmpiacct.so'
    finds FAIL 'back ends' 'found none'
}

@test "munge: down, or with another key" {
    local own=$CLUSTER_DIR/munge2
    configure "MungeSocket=$own/socket"
    check n1
    finds FAIL munge "$own/socket" 'start munge'
    finds skip collector 'needs munge'

    mkdir "$own"
    install -m 600 <(head -c 128 /dev/urandom) "$own/key"
    munged --socket "$own/socket" --key-file "$own/key" --pid-file "$own/pid" \
        --seed-file "$own/seed" --log-file "$own/log" 3>&-
    check n1
    kill "$(<"$own/pid")"
    finds ok munge .
    finds FAIL collector . 'the same munge key'
}

@test "collector: down, one of two, or run by a user whom this host does not trust" {
    configure CollectorHost=n2,head
    check n1
    finds warn collector 'cannot reach the collector at n2' 'on n2: systemctl'
    finds ok collector 'head:6821 answers'
    configure CollectorUser=user2
    check n1 user1
    finds FAIL collector . 'set CollectorUser'
    configure "CollectorUser=$(id -u mpiacct)"
    check n1 user1
    finds ok collector answers
    configure
    clusterctl stop mpiacctd
    check head
    clusterctl start mpiacctd
    finds FAIL collector 'cannot reach the collector at head' 'on head: systemctl'
    finds ok store .
}

@test "slurmdbd: the collector lacks its rights or its libslurm, or slurmdbd is down" {
    sacctmgr --immediate modify user mpiacct set adminlevel=None
    check n1 user1
    finds FAIL slurmdbd 'mpiacct has AdminLevel=None' 'sacctmgr modify'
    fix_works
    sacctmgr --immediate delete user mpiacct
    check head
    finds FAIL slurmdbd 'has no user mpiacct' 'sacctmgr add'
    fix_works

    local helper=$PREFIX/libexec/mpiacct/mpiacct-slurm
    sed -i.good 's/libslurm\.so\./libslurm.no./' "$helper"
    clusterctl stop slurmdbd
    check head
    mv "$helper.good" "$helper"
    clusterctl start slurmdbd
    finds FAIL slurmdbd 'libslurm.no.*cannot open' 'build mpiacct against this Slurm'
    finds FAIL slurmdbd 'sacctmgr: error' 'start slurmdbd'
}

@test "store: no user, no directory, another's file, an open one, no room, and a foreign one" {
    local file=$CLUSTER_DIR/store2/mpiacct.db
    configure CollectorUser=nobody-of-that-name
    check head
    finds FAIL store 'is no user here' useradd

    configure "Storage=$file"
    check head
    finds FAIL store 'mpiacct cannot write to .*store2: No such file' 'install -d'
    fix_works
    [[ ! -e $file ]]

    sqlite3 "$STORE/mpiacct.db" ".backup $file"
    check head
    finds FAIL store "mpiacct cannot write to $file" chown
    fix_works
    chmod 644 "$file"
    check head
    finds FAIL store 'open to all users' chmod
    fix_works

    configure "Storage=$file" MinFreeSpace=$(($(df --block-size 1M --output=size "$file" | tail -1) + 1))
    check head
    finds FAIL store 'its disk has under' MinFreeSpace

    as mpiacct sqlite3 "$file" 'PRAGMA application_id = 7'
    check head
    finds FAIL store "another program's database" backup
}

@test "store: MariaDB, with a wrong password and with the right one" {
    local password=$STORE/password
    mariadb --no-defaults --execute "CREATE DATABASE checked;
        GRANT ALL ON checked.* TO checked@'127.0.0.1' IDENTIFIED BY 'right'"
    install -m 600 -o mpiacct <(echo right) "$password"
    configure Storage=mariadb://checked@127.0.0.1/checked "StoragePassFile=$password"
    restart_collector
    check head
    finds ok store mariadb://checked
    echo Mesure=all >>"$CONF"
    check head
    finds ok store mariadb://checked
    echo wrong >"$password"
    check head
    finds FAIL store 'Access denied' StoragePassFile
    configure
    restart_collector
}

@test "spool: records wait or are corrupt or lost, or a directory is unsafe, missing or full" {
    clusterctl stop mpiacctd
    srun --mpi-volume=quiet --nodelist n1 true
    clusterctl start mpiacctd
    check n1
    finds warn spool 'wait in .*: 1,' 'mpiacct-admin flush'
    echo cut | tee "$N1_SPOOL"/*.record
    run clusterctl on n1 mpiacct-admin flush
    check n1
    finds warn spool 'set aside: 1' rm
    fix_works

    chmod 777 "$N1_SPOOL"
    check n1 user1
    finds FAIL spool 'SpoolDir .* mode 777' 'install -d'
    fix_works
    clusterctl on n1 chmod 700 /run/mpiacct
    check n1
    finds FAIL spool 'RunDir .* mode 700' 'install -d'
    fix_works

    configure "SpoolDir=$TMPDIR"
    check n1
    finds FAIL spool 'mode 1777' "-m 700 $TMPDIR/mpiacct$"

    configure SpoolDir=/run/deep/spool
    check n1
    finds FAIL spool 'cannot make SpoolDir' 'install -d'
    fix_works
    clusterctl on n1 mount --no-mtab -t tmpfs -o size=4k,mode=700 small /run/deep/spool
    clusterctl on n1 fallocate --length 4k /run/deep/spool/filler
    check n1
    finds FAIL spool 'full file system' 'make room'
    clusterctl stop mpiacctd
    srun --mpi-volume=quiet --nodelist n1 true
    clusterctl start mpiacctd
    clusterctl on n1 rm /run/deep/spool/filler
    check n1
    finds FAIL spool 'lost for want of room: 1' MaxSpoolSize
    fix_works
}
