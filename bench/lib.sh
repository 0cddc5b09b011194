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

# compile SOURCE: build a C program of the checkout as $scratch/NAME.
compile() {
    "$MPICC" -O2 -w -D_GNU_SOURCE -I"$top" -o "$scratch/$(basename "$1" .c)" "$top/$1"
}

# shellcheck disable=SC2034 # the benchmarks use it
two_ranks=("$MPIRUN" -n 2 --bind-to core)
