! The patterns of calls.c in Fortran. Linked with it, they take the place of its own.
module patterns
    use mpi
    implicit none
    integer :: rank = -1, error, requests(2)
    double precision :: outgoing = 0, incoming

contains

    subroutine iprobe() bind(C)
        logical :: found
        call MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, found, MPI_STATUS_IGNORE, error)
    end subroutine

    subroutine exchange() bind(C)
        if (rank < 0) call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
        call MPI_Irecv(incoming, 1, MPI_DOUBLE_PRECISION, rank, 1, MPI_COMM_WORLD, requests(1), error)
        call MPI_Isend(outgoing, 1, MPI_DOUBLE_PRECISION, rank, 1, MPI_COMM_WORLD, requests(2), error)
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
    end subroutine

    subroutine allreduce() bind(C)
        call MPI_Allreduce(outgoing, incoming, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_SELF, error)
    end subroutine

    subroutine pingpong() bind(C)
        if (rank < 0) call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
        if (rank == 0) call MPI_Send(outgoing, 1, MPI_DOUBLE_PRECISION, 1, 2, MPI_COMM_WORLD, error)
        call MPI_Recv(incoming, 1, MPI_DOUBLE_PRECISION, 1 - rank, 2, MPI_COMM_WORLD, &
                      MPI_STATUS_IGNORE, error)
        if (rank == 1) call MPI_Send(outgoing, 1, MPI_DOUBLE_PRECISION, 0, 2, MPI_COMM_WORLD, error)
    end subroutine

end module
