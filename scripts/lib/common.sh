# shellcheck shell=bash
# Messages and privileges, for every script.

say() {
    printf '%s: %s\n' "${PROGRAM:-${0##*/}}" "$*" >&2
}

die() {
    say "$@"
    exit 1
}

# become_root REASON ARGUMENT...: unless root, run this script again under sudo.
become_root() {
    local reason=$1
    shift
    ((EUID != 0)) || return 0
    command -v sudo >/dev/null || die "needs root $reason, and sudo is missing; run it as root"
    say "needs root $reason; running it again with sudo"
    exec sudo -- "$(realpath "$0")" "$@"
}
