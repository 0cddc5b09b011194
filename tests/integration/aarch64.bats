#!/usr/bin/env bats
# The shim for AArch64, under qemu-user. scripts/on-aarch64 does the same for the whole tree.

load jobs

BUILD=$BATS_TEST_DIRNAME/../../build

setup_file() {
    [[ $HOSTTYPE != aarch64 ]] || skip "the other files test it here"
    cross_make "$BATS_FILE_TMPDIR/libmpiacct.so" CFLAGS='-O2 -Werror'
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export MPIACCT_DB=db
}

cross_make() {
    make --silent --directory "$BUILD" rank_dir="$BATS_FILE_TMPDIR" CC=aarch64-linux-gnu-gcc "$@"
}

# bystander OUTPUT GCC_ARGUMENT...
bystander() {
    aarch64-linux-gnu-gcc -D_GNU_SOURCE -o "$1" "$PROGRAMS/bystanders.c" -L. -Wl,-rpath,"$PWD" "${@:2}"
}

# measured COMMAND...: its output and errors, under the shim.
measured() {
    mpiacct-run --mpi-volume=quiet qemu-aarch64 -L /usr/aarch64-linux-gnu \
        -E LD_PRELOAD="$BATS_FILE_TMPDIR/libmpiacct.so" "$@" 2>&1
}

@test "the stubs keep all arguments of an unknown MPI, and the record says why it is not counted" {
    bystander libunknown.so -DSTUB -DLANDMARK -shared -fPIC
    bystander unknown -DSTUB_USER -lunknown
    prints 'stub 11 204' measured ./unknown
    show 1 Note --ranks | grep 'no back end for .*/libunknown.so'
}

@test "a module finds its own MPI each time" {
    bystander libstub.so -DSTUB -shared -fPIC
    bystander serial.so -DSTUB_USER -shared -fPIC -lstub
    bystander loader -DLOADER
    prints $'stub 11 204\nstub 11 204' measured ./loader ./serial.so ./serial.so
}

@test "a program that looks for MPI does not find ours" {
    bystander probe -DPROBE
    prints 'weak 0, dlsym 0 0' measured ./probe
}

@test "a static program that it starts is noted" {
    gcc -static -o static "$PROGRAMS/bystanders.c"
    bystander starter -DSTARTER
    run -3 measured ./starter ./static
    show 1 Note --ranks | grep 'static is a statically linked program'
}

@test "a back end builds, and neither needs a library or a symbol version" {
    cross_make "$BATS_FILE_TMPDIR/mpi-openmpi4.so" CFLAGS='-O0 -Werror'
    readelf --file-header --dynamic --version-info "$BATS_FILE_TMPDIR"/*.so >elf
    prints 2 grep -c AArch64 elf
    run -1 grep -E 'NEEDED|Version needs' elf
}
