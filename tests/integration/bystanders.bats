#!/usr/bin/env bats
# The preload changes nothing for a program that it does not count, and binds to the right MPI.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # jobs expand their own variables; jobs.bash sets job

load jobs

LIBRARY_DIR=$CLUSTER_DIR/mpiacct/lib/mpiacct
OLD_GLIBC=$MPI_CACHE/glibc/x86_64-conda-linux-gnu/sysroot/lib64

setup_file() {
    build openmpi4 ring
    build mpich4 ring
}

# bystander OUTPUT GCC_ARGUMENT...
bystander() {
    gcc -D_GNU_SOURCE -o "$WORK/$1" "$PROGRAMS/bystanders.c" -L"$WORK" -Wl,-rpath,"$WORK" "${@:2}"
}

# unchanged SRUN_ARGUMENT...: the same output, errors and status with the option as without.
unchanged() {
    local bare
    run --separate-stderr user srun --quiet "$@"
    bare="$status $output $stderr"
    job=$(next_job)
    run --separate-stderr user srun --quiet --mpi-volume=quiet "$@"
    prints "$bare" echo "$status $output $stderr"
}

# module NAME GCC_ARGUMENT...: one that is linked to MPICH.
module() {
    mpi_compile mpich4 "$WORK/$1" "$PROGRAMS/bystanders.c" -D_GNU_SOURCE -shared -fPIC \
        -L"$WORK" -Wl,-rpath,"$WORK" -Wl,--no-as-needed "${@:2}"
}

# bundle NAME LIBRARY...: a module that only brings these libraries, the first with its main.
bundle() {
    gcc -shared -o "$WORK/$1" -L"$WORK" -Wl,-rpath,"$WORK" -Wl,--no-as-needed "${@:2}"
}

noted() {
    show "$job" Note --ranks | grep -- "$1"
}

@test "shells, Python, ssh and a compiler" {
    unchanged sh -c 'echo a | tr a b; (exit 0)'
    unchanged bash -c 'echo $((6 * 7)); ls /nowhere || true'
    unchanged /usr/bin/python3 -c 'import ctypes; print(hasattr(ctypes.CDLL(None), "MPI_Init"))'
    unchanged ssh -V
    cp "$PROGRAMS/bystanders.c" "$WORK"
    unchanged sh -c 'gcc -o compiled bystanders.c && cksum compiled'
    holds '.ranks[0].total_cpu > 0 and .ranks[0].sent == null' "$job" --ranks
}

@test "a static program runs, and its record says why it was not counted" {
    bystander static -static
    unchanged ./static
    noted 'statically linked'
}

@test "so does one that a script, a wrapper or mpirun starts" {
    bystander static -static
    bystander starter -DSTARTER
    bystander spawner -DSPAWNER
    local command
    for command in 'sh -c ./static' 'env PATH=. static' './starter ./static' './spawner ./static'; do
        # shellcheck disable=SC2086 # a list of words
        unchanged $command
        noted '^static is a statically linked program'
    done
    batch 'mpirun.openmpi -n 1 ./static' --mpi-volume=quiet
    eventually noted '^static is a statically linked program'
}

@test "a command that cannot be run fails as it does without" {
    bystander starter -DSTARTER
    unchanged sh -c './starter ./nowhere; ./starter /tmp; env nowhere; env ""; echo $?'
    prints 127 echo "$output"
    prints '' show "$job" Note --ranks
}

@test "each version of posix_spawn keeps its way with a script that has no #! line" {
    [[ $HOSTTYPE == x86_64 ]] || skip "only x86-64 has two versions"
    bystander spawner -DSPAWNER
    bystander old-spawner -DSPAWNER -DOLD
    install <(echo 'echo script') "$WORK/plain"
    unchanged sh -c './spawner ./plain; ./old-spawner ./plain'
    prints $'error 8\nscript\nerror 0' echo "$output"
}

@test "a 32-bit program runs, directly and from a script" {
    [[ $HOSTTYPE == x86_64 ]] || skip "only x86-64 has such programs"
    echo 'int puts(const char *); void exit(int); void _start(void) { puts("32"); exit(0); }' |
        gcc -m32 -nostdlib -o "$WORK/small" -x c - -x none /lib32/libc.so.6
    unchanged sh -c ./small
    prints 32 echo "$output"
    noted 32-bit
    unchanged ./small
    noted 32-bit
}

@test "a set-uid program" {
    install --mode 4755 /usr/bin/id "$CLUSTER_DIR/bin/root-id"
    unchanged root-id -u
    prints 0 echo "$output"
    noted set-uid
}

@test "programs built with AddressSanitizer, with options of their own" {
    bystander sanitized -fsanitize=address
    unchanged sh -c 'ASAN_OPTIONS=detect_leaks=1 ./sanitized; echo $?'
    prints $'hello\n3' echo "$output"
    build mpich4 ring -fsanitize=address -o "$WORK/sanitized"
    ASAN_OPTIONS=detect_leaks=0 unchanged --mpi=pmi2 ./sanitized
    ring_counted 1
}

@test "and one that has its own default options as well, however it is started" {
    bystander sanitized -fsanitize=address -DOWN_OPTIONS
    bystander starter -DSTARTER
    bystander spawner -DSPAWNER
    unchanged sh -c 'for start in "" env ./starter ./spawner; do
        $start /usr/bin/env ASAN_OPTIONS=halt_on_error=1 ./sanitized
        ASAN_OPTIONS=halt_on_error=1 $start ./sanitized; done; true'
    prints 8 grep -c hello <<<"$output"
}

@test "Valgrind's memcheck finds no error of ours, and the rank is counted" {
    job=$(next_job)
    HWLOC_PLUGINS_PATH=/nowhere user srun --mpi-volume --mpi=pmi2 \
        valgrind --quiet --error-exitcode=9 ./ring-mpich4
    ring_counted 1
    prints '' show "$job" Note --ranks
}

@test "a conda environment with its own libraries" {
    mpi_require openmpi5 python
    unchanged env LD_LIBRARY_PATH="$MPI_CACHE/openmpi5/lib" "$(mpi_tool openmpi5 python)" -c \
        'from mpi4py import MPI; MPI.COMM_WORLD.Bcast(bytearray(100)); print("done")'
    prints '100|Open MPI 5' cut -d. -f1 <(show "$job" Sent,MPILibrary -X)
}

@test "the shim and the back ends need no library and no symbol version" {
    local file
    for file in "$LIBRARY_DIR"/*.so; do
        readelf --dynamic --version-info "$file" >"$BATS_TEST_TMPDIR/elf"
        run -1 grep -E 'NEEDED|Version needs' "$BATS_TEST_TMPDIR/elf"
        run -1 grep -E ' (P?MPI|ompi_|PMIx_|__isoc23)' <(nm --dynamic --undefined-only "$file")
        LD_BIND_NOW=1 LD_PRELOAD=$file sh -c true
    done
}

@test "glibc 2.17, with and without libdl" {
    [[ -d $OLD_GLIBC ]] || skip "an older glibc is not installed; scripts/install-mpis needs micromamba"
    local old=(-B"${OLD_GLIBC%/*}/usr/lib64" --sysroot "${OLD_GLIBC%/*}" "-Wl,-rpath,$OLD_GLIBC"
        "-Wl,--dynamic-linker,$OLD_GLIBC/ld-linux-x86-64.so.2")
    bystander libold.so -DSTUB -shared -fPIC "${old[@]}"
    bystander old -DSTUB_USER -lold "${old[@]}"
    unchanged env LD_BIND_NOW=1 ./old
    prints 'stub 11 204' echo "$output"
    bystander old-loader -DLOADER -ldl -pthread -Wl,--no-as-needed -lpthread "${old[@]}"
    run -1 user ./old-loader /dev/null
    user env LD_BIND_NOW=1 LD_PRELOAD="$LIBRARY_DIR/mpi-openmpi4.so" ./old-loader
}

@test "a program that looks for MPI_Init does not find ours" {
    bystander probe -DPROBE
    unchanged ./probe
    prints 'weak 0, dlsym 0 0' echo "$output"
}

@test "a program that looks for a newer function does not find ours, however late it is loaded" {
    bystander loader -DLOADER
    bystander newer.so -DNEWER -shared -fPIC
    build openmpi4 ring -shared -fPIC -o "$WORK/ring.so"
    unchanged ./loader ./ring.so ./newer.so
    [[ $output == *'large counts 0 0' ]]
    mpi_compile openmpi4 "$WORK/newer" "$PROGRAMS/bystanders.c" -D_GNU_SOURCE -DNEWER -Wl,--no-as-needed
    unchanged ./newer
}

@test "one that looks for it after MPI_Init finds it just if its library has it, and is counted" {
    mpi_compile mpich4 "$WORK/newer" "$PROGRAMS/bystanders.c" -D_GNU_SOURCE -DUSES_NEWER
    unchanged --mpi=pmi2 ./newer
    prints 9 show "$job" Sent -X
    mpi_compile openmpi4 "$WORK/newer" "$PROGRAMS/bystanders.c" -D_GNU_SOURCE -DUSES_NEWER
    unchanged ./newer
    prints absent echo "$output"
}

@test "a serial stand-in for MPI is passed through" {
    bystander libstub.so -DSTUB -shared -fPIC
    bystander serial -DSTUB_USER -lstub
    unchanged ./serial
    prints 'stub 11 204' echo "$output"
}

@test "an unknown ABI is passed through, and the record says so" {
    bystander libunknown.so -DSTUB -DLANDMARK -shared -fPIC
    bystander unknown -DSTUB_USER -lunknown
    unchanged ./unknown
    noted 'no back end for .*/libunknown.so'
}

@test "modules with different MPIs in one process each reach their own" {
    bystander loader -DLOADER
    bystander libstub.so -DSTUB -shared -fPIC
    bystander serial.so -DSTUB_USER -shared -fPIC -lstub
    build mpich4 ring -shared -fPIC -o "$WORK/ring.so"
    unchanged --mpi=pmi2 ./loader ./serial.so ./ring.so ./serial.so
    ring_counted 1
    bystander shy.so -DSHY -shared -fPIC
    unchanged --mpi=pmi2 ./loader ./shy.so ./serial.so ./ring.so ./serial.so
    ring_counted 1
}

@test "so does a tail call, whenever its module was loaded" {
    bystander loader -DLOADER
    bystander libstub.so -DSTUB -shared -fPIC
    bystander tail.so -DTAIL_CALLER -O2 -shared -fPIC -lstub
    build mpich4 ring -shared -fPIC -o "$WORK/ring.so"
    local order
    for order in './ring.so ./tail.so' '+./ring.so +./tail.so ./ring.so ./tail.so' \
        '+./ring.so ./tail.so ./ring.so'; do
        # shellcheck disable=SC2086 # a list of words
        unchanged --mpi=pmi2 ./loader $order
        [[ $output == *'stub ends'* ]]
        ring_counted 1
    done
}

@test "a stand-in keeps its callers when MPI becomes global, or only their module names it" {
    bystander loader -DLOADER
    bystander libstub.so -DSTUB -shared -fPIC
    bystander serial.so -DSTUB_USER -shared -fPIC -lstub
    bystander libunlinked.so -DSTUB_USER -shared -fPIC
    bundle bundle.so -lunlinked -lstub
    build mpich4 ring -shared -fPIC -o "$WORK/ring.so"
    local order
    for order in '+./serial.so =./ring.so ./serial.so' '+./ring.so +./bundle.so ./ring.so ./bundle.so'; do
        # shellcheck disable=SC2086 # a list of words
        unchanged --mpi=pmi2 ./loader $order
        [[ $output == *'stub 11 204' ]]
        ring_counted 1
    done
}

@test "a module with RTLD_DEEPBIND is counted in a program that is linked to MPI" {
    mpi_compile mpich4 "$WORK/host" "$PROGRAMS/bystanders.c" -D_GNU_SOURCE -DLOADER -Wl,--no-as-needed
    module start.so -DSTEP=1
    module send.so -DSTEP=2
    module end.so -DSTEP=3
    unchanged --mpi=pmi2 ./host ./start.so ^./send.so ./end.so
    prints 9 show "$job" Sent -X
}

@test "a module that is unloaded takes its MPI with it, and can run again" {
    bystander loader -DLOADER
    build mpich4 ring -shared -fPIC -o "$WORK/ring.so"
    unchanged --mpi=none ./loader -./ring.so -./ring.so
    prints 2 grep -c '^0|' <<<"$output"
}

@test "a function that a program takes from the library by name is counted" {
    local bcast='mpi = ctypes.CDLL("libmpich.so.12"); byte, world = 0x4c00010d, 0x44000000
mpi.MPI_Bcast(bytes(100), 100, byte, 0, world); mpi.MPI_Bcast_c(bytes(9), ctypes.c_long(9), byte, 0, world)'
    mpi_require mpich4 python
    unchanged --mpi=pmi2 "$(mpi_tool mpich4 python)" -c "import ctypes; from mpi4py import MPI; $bcast"
    prints '109|' show "$job" Sent,Note --ranks
    unchanged --mpi=pmi2 /usr/bin/python3 -c "import ctypes
ctypes.CDLL('libmpich.so.12', ctypes.RTLD_GLOBAL).MPI_Init(None, None)
ctypes.CDLL(None).MPI_Barrier(0x44000000); $bcast; mpi.MPI_Finalize()"
    [[ $(show "$job" Sent,Note --ranks) == '109|MPI_Init went past us'* ]]
}

@test "a program that never calls through the preload runs, and its record says why" {
    bystander loader -DLOADER
    build mpich4 ring -shared -fPIC -o "$WORK/ring.so"
    unchanged --mpi=pmi2 ./loader ^./ring.so
    noted '^loader reaches MPI past any preloaded library'
    unchanged --mpi=pmi2 ./loader +./ring.so
    prints '' show "$job" Note --ranks
}

@test "so does one whose LD_PRELOAD is replaced" {
    unchanged env LD_PRELOAD=libm.so.6 ./ring-openmpi4
    noted '^ring-openmpi4 is started without mpiacct'
    batch 'LD_PRELOAD=libm.so.6 mpirun.openmpi -n 1 ./ring-openmpi4' --mpi-volume=quiet
    eventually noted '^mpirun.openmpi is started without mpiacct'
}

@test "another PMPI tool sees every call, whether preloaded, a library, or built in" {
    mpi_compile openmpi4 "$WORK/libtool.so" "$PROGRAMS/bystanders.c" -DTOOL -shared -fPIC
    build openmpi4 ring -o "$WORK/linked" -L"$WORK" -Wl,-rpath,"$WORK" -ltool
    build openmpi4 ring -o "$WORK/built-in" -DTOOL "$PROGRAMS/bystanders.c"
    local command
    for command in "--export=ALL,LD_PRELOAD=$WORK/libtool.so ./ring-openmpi4" ./linked ./built-in; do
        # shellcheck disable=SC2086 # a list of words
        unchanged $command
        [[ $output == *'the tool saw 10' ]]
        ring_counted 1
    done
}

@test "so does one that finds the library's function with dlsym, by either name" {
    local name
    for name in MPI_Sendrecv PMPI_Sendrecv; do
        mpi_compile openmpi4 "$WORK/libtool.so" "$PROGRAMS/bystanders.c" -D_GNU_SOURCE -DTOOL \
            -DNEXT="\"$name\"" -shared -fPIC
        build openmpi4 ring -o "$WORK/linked" -L"$WORK" -Wl,-rpath,"$WORK" -ltool
        unchanged ./linked
        [[ $output == *'the tool saw 10' ]]
        ring_counted 1
    done
}

@test "and one that defines both names, in a program or a module" {
    bystander loader -DLOADER
    local command tool=(-L"$WORK" "-Wl,-rpath,$WORK" -ltool)
    mpi_compile mpich4 "$WORK/libtool.so" "$PROGRAMS/bystanders.c" -D_GNU_SOURCE -DTOOL -DBOTH \
        -DNEXT='"MPI_Sendrecv"' -shared -fPIC
    build mpich4 ring -o "$WORK/linked" "${tool[@]}"
    build mpich4 ring -o "$WORK/ring.so" -shared -fPIC "${tool[@]}"
    for command in ./linked './loader ./ring.so'; do
        # shellcheck disable=SC2086 # a list of words
        unchanged --mpi=pmi2 $command
        [[ $output == *'the tool saw 10' ]]
        ring_counted 1
    done
}

@test "a module's tool sees that module's calls and no others, and can be unloaded" {
    bystander loader -DLOADER
    module start.so -DSTEP=1
    module send.so -DSTEP=2
    module end.so -DSTEP=3
    module libtool.so -DTOOL
    module libsend.so -DSTEP=2
    module tooled-end.so -DSTEP=3 -ltool
    bundle tooled-send.so -lsend -ltool
    local early
    for early in '' '+./tooled-send.so +./send.so'; do
        # shellcheck disable=SC2086 # a list of words
        unchanged --mpi=pmi2 ./loader $early ./start.so ./tooled-send.so ./send.so ./tooled-end.so
        prints 'the tool saw 1 18' echo "$output" "$(show "$job" Sent -X)"
    done
    # An MPI that was global first hides the tool.
    unchanged --mpi=pmi2 ./loader +=./start.so +./tooled-end.so ./start.so ./send.so ./tooled-end.so
    prints '0  9' echo "$status" "$output" "$(show "$job" Sent -X)"
    module libtool.so -DTOOL -DBOTH -DNEXT='"PMPI_Sendrecv"'
    module tooled-start.so -DSTEP=1 -ltool
    unchanged --mpi=pmi2 ./loader +./send.so -./tooled-start.so ./send.so ./end.so
    prints '0 9' echo "$status" "$(show "$job" Sent -X)"
}

@test "an MPI library that the user preloads is counted" {
    unchanged --mpi=pmi2 --export=ALL,LD_PRELOAD=libmpich.so.12 ./ring-mpich4
    ring_counted 1
}

@test "an MPI that is linked into the program runs, and the record says why it is not counted" {
    gcc -o "$WORK/whole" "$PROGRAMS/ring.c" -I"/usr/include/$(gcc -print-multiarch)/mpich" \
        -L"/usr/lib/$(gcc -print-multiarch)/mpich/lib" \
        -l:libmpich.a -lhwloc -l:libucp.so.0 -l:libucs.so.0 -lm -s
    unchanged --mpi=pmi2 ./whole
    holds '.ranks[0].sent == null and .ranks[0].total_cpu > 0' "$job" --ranks
    noted '^a program whose MPI is linked statically'
    SLURM_MPI_TYPE=none batch 'mpirun.mpich -n 1 ./whole' --mpi-volume=quiet
    eventually noted '^whole is a program whose MPI is linked statically'
    unchanged --mpi=pmi2 /usr/bin/python3 -c 'print("large, and without MPI")'
    prints '' show "$job" Note --ranks
}
