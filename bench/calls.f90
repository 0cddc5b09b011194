! The patterns of calls.c, from Fortran.
program calls
    use mpi
    implicit none
    integer :: rank, error, requests(2)
    double precision :: outgoing = 0, incoming

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call measure('iprobe', iprobe, 1, 4000000)
    call measure('exchange', exchange, 3, 1500000)
    call measure('allreduce', allreduce, 1, 8000000)
    call measure('pingpong', pingpong, 2, 500000)
    call MPI_Finalize(error)

contains

    subroutine iprobe()
        logical :: found
        call MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, found, MPI_STATUS_IGNORE, error)
    end subroutine

    subroutine exchange()
        call MPI_Irecv(incoming, 1, MPI_DOUBLE_PRECISION, rank, 1, MPI_COMM_WORLD, requests(1), error)
        call MPI_Isend(outgoing, 1, MPI_DOUBLE_PRECISION, rank, 1, MPI_COMM_WORLD, requests(2), error)
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
    end subroutine

    subroutine allreduce()
        call MPI_Allreduce(outgoing, incoming, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_SELF, error)
    end subroutine

    subroutine pingpong()
        if (rank == 0) call MPI_Send(outgoing, 1, MPI_DOUBLE_PRECISION, 1, 2, MPI_COMM_WORLD, error)
        call MPI_Recv(incoming, 1, MPI_DOUBLE_PRECISION, 1 - rank, 2, MPI_COMM_WORLD, &
                      MPI_STATUS_IGNORE, error)
        if (rank == 1) call MPI_Send(outgoing, 1, MPI_DOUBLE_PRECISION, 0, 2, MPI_COMM_WORLD, error)
    end subroutine

    subroutine measure(name, pattern, calls_per_run, runs)
        character(*), intent(in) :: name
        interface
            subroutine pattern()
            end subroutine
        end interface
        integer, intent(in) :: calls_per_run, runs
        double precision :: start
        integer :: i

        do i = 1, runs / 8
            call pattern()
        end do
        call MPI_Barrier(MPI_COMM_WORLD, error)
        start = MPI_Wtime()
        do i = 1, runs
            call pattern()
        end do
        if (rank == 0) print '(3a, f0.2)', 'result ', name, ' ', &
            (MPI_Wtime() - start) * 1d9 / runs / calls_per_run
    end subroutine

end program
