# shellcheck shell=bash
# What the benchmarks share. They use the build that scripts/build has staged.

top=$(dirname "$(dirname "$(realpath "$0")")")
# shellcheck source=scripts/lib/common.sh
source "$top/scripts/lib/common.sh"

MPICC=${MPICC:-mpicc.openmpi}
MPIRUN=${MPIRUN:-mpirun.openmpi}
ROUNDS=${ROUNDS:-9}
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

[[ -d $top/build/stage ]] || die "run scripts/build first"
[[ -n ${CLUSTER_DIR-} ]] || PATH=$top/build/stage/run/cluster/mpiacct/bin:$PATH

# Peers leave their reports in the current directory.
scratch=$(mktemp --directory)
trap 'rm -rf "$scratch"' EXIT
export MPIACCT_DB=$scratch/mpiacct.db

# compile SOURCE [OPTION...]: build a C program of the checkout as $scratch/NAME.
compile() {
    "$MPICC" -O2 -w -pthread -D_GNU_SOURCE -I"$top" -o "$scratch/$(basename "$1" .c)" "$top/$1" "${@:2}"
}

declare -A peers
tools=(bare mpiacct bare-again)

# take_peers LIBRARY...: other preloaded libraries to compare, and mpiacct with each of $WORDS.
take_peers() {
    local word library
    for word in ${WORDS-}; do
        tools+=("mpiacct-$word")
    done
    for library; do
        tools+=("$(basename "$library" .so)")
        peers[${tools[-1]}]=$(realpath -e "$library")
    done
}

# interleave FUNCTION [ARGUMENT...]: call it for each tool in turn, with the tool's name first.
interleave() {
    local round tool
    for ((round = 0; round < ROUNDS; round++)); do
        for tool in "${tools[@]}"; do
            "$1" "$tool" "${@:2}"
        done
    done
    (($(mpiacct -j 1 -X -nP -o Calls) > 0)) || die "mpiacct counted nothing"
}

# under TOOL RANKS COMMAND...: an MPI program.
under() {
    local tool=$1 before=() launch=(env OMPI_MCA_rmaps_base_oversubscribe=1 "$MPIRUN" -n "$2")
    (($2 > $(nproc))) || launch+=(--bind-to "${BINDING:-core}")
    case $tool in
    bare*) ;;
    mpiacct) before=(mpiacct-run --) ;;
    mpiacct-*) before=(mpiacct-run --mpi-volume="${tool#*-}" --) ;;
    *) launch+=(env LD_PRELOAD="${peers[$tool]}") ;;
    esac
    "${before[@]}" "${launch[@]}" "${@:3}" 2>errors </dev/null ||
        die "$tool failed: $(tail -n 3 errors)"
}

# under_callgrind TOOL RANKS [OPTION...] COMMAND...: the same, which leaves callgrind.PID[.DUMP].
under_callgrind() {
    local slow=
    rm -f callgrind.*
    if [[ $1 == mpiacct* ]]; then
        slow=$scratch/slow-clock.so
        cc -O2 -shared -fPIC -D_GNU_SOURCE -I"$top" -o "$slow" "$top/bench/slow-clock.c"
    fi
    # shellcheck disable=SC2016 # the rank expands them
    under "$1" "$2" sh -c 'LD_PRELOAD="$LD_PRELOAD $0" exec "$@"' "$slow" \
        valgrind --quiet --tool=callgrind --callgrind-out-file=callgrind.%p "${@:3}"
}

# results under TOOL ...: the program's lines of "result CASE VALUE", as "TOOL CASE VALUE".
results() {
    "$@" | awk -v tool="$2" '$1 == "result" { print tool, $2, $3 }'
}
