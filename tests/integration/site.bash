# For the tests that act as a site's administrator.

load jobs

PREFIX=$CLUSTER_DIR/mpiacct
PLUGIN=$PREFIX/lib/slurm/spank_mpiacct.so
ETC=$CLUSTER_DIR/etc
# shellcheck disable=SC2034 # the tests use it
STACK=$ETC/plugstack.conf

# Stamps the installed plugin as built for Slurm 21.08, which is all that Slurm goes by.
install_older_plugin() {
    local address
    address=$(nm --dynamic "$PLUGIN" | awk '$3 == "plugin_version" { print $1 }')
    cp "$PLUGIN" "$PLUGIN.new"
    # Read-only data lies at the same offset in the file as in memory.
    printf '\x00\x08\x15\x00' |
        dd of="$PLUGIN.new" bs=1 seek=$((16#$address)) conv=notrunc status=none
    mv "$PLUGIN.new" "$PLUGIN"
}
