#!/usr/bin/env bats
# Calls and bytes are exact under every library and language. tests/cases writes the programs, and
# knows what they must count.

load jobs
load cases

TOP=$BATS_TEST_DIRNAME/../..

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# exact LIBRARY LANGUAGE [OPTION...]: under default settings and with detail, side by side.
exact() {
    local failed=0
    prepare "$@"
    counted "$1" 3>&- &
    local by_default=$!
    counted "$1" detail || failed=1
    wait "$by_default"
    ((!failed))
}

# exact_with_romio LIBRARY LANGUAGE
exact_with_romio() {
    OMPI_MCA_io=^ompio exact "$@" --romio --only ^File_
}

@test "the table, openmpi4, C" { exact openmpi4 c; }
@test "the table, openmpi4, C++" { exact openmpi4 c++; }
@test "the table, openmpi4, mpif.h" { exact openmpi4 mpif.h; }
@test "the table, openmpi4, use mpi" { exact openmpi4 mpi; }
@test "the table, openmpi4, use mpi_f08" { exact openmpi4 mpi_f08; }
@test "the table, openmpi4, mpi4py" { exact openmpi4 mpi4py; }

@test "the table, mpich4, C" { exact mpich4 c; }
@test "the table, mpich4, C++" { exact mpich4 c++; }
@test "the table, mpich4, mpif.h" { exact mpich4 mpif.h; }
@test "the table, mpich4, use mpi" { exact mpich4 mpi; }
@test "the table, mpich4, use mpi_f08" { exact mpich4 mpi_f08; }
@test "the table, mpich4, mpi4py" { exact mpich4 mpi4py; }

@test "the table, openmpi5, C" { exact openmpi5 c; }
@test "the table, openmpi5, C++" { exact openmpi5 c++; }
@test "the table, openmpi5, mpif.h" { exact openmpi5 mpif.h; }
@test "the table, openmpi5, use mpi" { exact openmpi5 mpi; }
@test "the table, openmpi5, use mpi_f08" { exact openmpi5 mpi_f08; }
@test "the table, openmpi5, mpi4py" { exact openmpi5 mpi4py; }

@test "the table, mpich5, C" { exact mpich5 c; }
@test "the table, mpich5, C++" { exact mpich5 c++; }
@test "the table, mpich5, mpif.h" { exact mpich5 mpif.h; }
@test "the table, mpich5, use mpi" { exact mpich5 mpi; }
@test "the table, mpich5, use mpi_f08" { exact mpich5 mpi_f08; }
@test "the table, mpich5, mpi4py" { exact mpich5 mpi4py; }

@test "the table, abi1, C" { exact abi1 c; }
@test "the table, abi1, C++" { exact abi1 c++; }

@test "MPI-IO through ROMIO, openmpi4, C" { exact_with_romio openmpi4 c; }
@test "MPI-IO through ROMIO, openmpi5, use mpi_f08" { exact_with_romio openmpi5 mpi_f08; }

@test "sessions, mpich4, C" { exact mpich4 c --sessions; }
@test "sessions, mpich4, use mpi_f08" { exact mpich4 mpi_f08 --sessions; }
@test "sessions, openmpi5, C" { exact openmpi5 c --sessions; }
@test "sessions, openmpi5, use mpi" { exact openmpi5 mpi --sessions; }
@test "sessions, mpich5, mpi4py" { exact mpich5 mpi4py --sessions; }
@test "sessions, abi1, C" { exact abi1 c --sessions; }

@test "a random program, openmpi4, C" { exact openmpi4 c --seed 1; }
@test "a random program, mpich4, C" { exact mpich4 c --seed 2; }
@test "a random program, openmpi5, C++" { exact openmpi5 c++ --seed 3; }
@test "a random program, mpich5, use mpi" { exact mpich5 mpi --seed 4; }
@test "a random program, abi1, C" { exact abi1 c --seed 5; }

@test "the table through srun on two nodes, openmpi4, C" {
    cd "$WORK"
    prepare openmpi4 c
    job=$(next_job)
    # Debian's settings leave Open MPI no one-sided component that works over TCP.
    [[ $(mpi_backend openmpi4) != openmpi4 ]] || export OMPI_MCA_osc=pt2pt
    user srun --mpi-volume --nodes 2 --ntasks 3 "${PROGRAM[@]}" >output
    eventually cases check output mpiacct -j "$job.0"
}

@test "peers are world ranks, in communicators and windows that are made from one another" {
    local library
    for library in openmpi4 mpich4; do
        mpi_compile $library relatives "$PROGRAMS/relatives.c"
        mpi_launcher $library
        mpiacct-run --mpi-volume=detail --db $library.db -- "${MPIRUN[@]}" -n 3 ./relatives
        prints $'0|1|85\n0|2|170' sort <(show 1 Rank,Peer,Sent --peers --db $library.db)
    done
}

@test "a rank says when its library has hidden the size of a receive" {
    prepare mpich4 c --only ^Isendrecv/ring
    counted mpich4
    [[ $(show 1 Note --ranks --db default/db | sort -u) == 'MPICH hides how much MPI_Isendrecv'* ]]
}

@test "a rank says when a read rests on its status alone, and not when we can place it" {
    prepare openmpi4 c --only ^File_read_at_all/
    counted openmpi4
    prints '' show 1 Note --ranks --db default/db
    prepare openmpi4 c --only ^File_read_ordered/
    counted openmpi4 detail
    [[ $(show 1 Note --ranks --db detail/db | sort -u) == 'FileRead is what the library reports'* ]]
}

@test "a wrong count is noticed, and its function and case are named" {
    prepare openmpi4 c --only ^part_of_an_element
    sed -i 's/, 7, MPI_INT,/, 6, MPI_INT,/' cases.c
    mpi_compile openmpi4 cases cases.c -w
    run -1 counted openmpi4 detail
    [[ $output == *'Irecv, rank 2: Received is 24, not 28 (in part_of_an_element)'* ]]
}

# unlisted TABLE HEADER: the functions that the header declares, and the table does not know.
unlisted() {
    awk -f "$TOP/pmpi/generate.awk" -v make=unlisted "$@"
}

@test "functions.txt knows every function of every back end's mpi.h" {
    sed 's/ Bsend / /' "$TOP/pmpi/functions.txt" >without-bsend.txt
    for library in $(mpi_names); do
        mpi_present "$library" || continue
        header=$TOP/build/pmpi/$(mpi_backend "$library")/mpi.i
        prints '' unlisted "$TOP/pmpi/functions.txt" "$header"
        unlisted without-bsend.txt "$header" | grep -x MPI_Bsend
    done
}
