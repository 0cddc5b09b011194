# shellcheck shell=bash
# The cluster's users. They exist only in its copies of passwd and group.

USERS=(munge mysql slurm mpiacct user1 user2)

# user_command USER: set the array BECOME to a prefix that runs a command as
# USER, at home, with the rest of the environment unchanged.
user_command() {
    local entry name uid gid home
    entry=$(getent passwd -- "$1") || die "unknown user '$1'; try user1 or user2"
    IFS=: read -r name _ uid gid _ home _ <<<"$entry"
    # shellcheck disable=SC2034 # the result
    BECOME=(setpriv --reuid "$uid" --regid "$gid" --init-groups --
        env --chdir "$home" PWD="$home" HOME="$home" USER="$name" LOGNAME="$name")
}

create_users() {
    local ours passwd group user id=61000
    ours=$(IFS='|' && echo "^(${USERS[*]}):")
    passwd=$(grep -Ev "$ours" /etc/passwd)
    group=$(grep -Ev "$ours" /etc/group)
    for user in "${USERS[@]}"; do
        # An id that is in use would own files of the machine.
        while [[ $passwd$group == *:$((++id)):* ]]; do :; done
        # With "x" for "*", PAM would miss a shadow entry and fail `sbatch --export=NONE`.
        passwd+=$'\n'"$user:*:$id:$id::$CLUSTER_DIR/home/$user:/bin/bash"
        group+=$'\n'"$user:x:$id:"
        install -d -o "$id" -g "$id" "$CLUSTER_DIR/home/$user"
        # Such a job starts from a login environment.
        declare -p PATH CLUSTER_DIR SLURM_CONF UCX_TLS "${!OMPI_MCA_@}" >"$CLUSTER_DIR/home/$user/.profile"
    done
    replace_file /etc/passwd <<<"$passwd"
    replace_file /etc/group <<<"$group"
}
