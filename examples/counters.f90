! counters.c in Fortran.
!
!     mpifort -o counters "$(pkg-config --variable=includedir mpiacct)/mpiacct.f90" counters.f90
!     srun --mpi-volume -N2 ./counters
program counters
    use mpi_f08
    use mpiacct
    implicit none
    integer, parameter :: steps = 3, halo_size = 1000
    integer :: rank, ranks, step

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    do step = 1, steps
        call solve_step()
        if (rank == 0) call report()
    end do
    call MPI_Finalize()

contains

    subroutine solve_step()
        double precision :: edge(halo_size), halo(halo_size), residual

        edge = 0
        residual = 1
        call mpiacct_region_begin('solve')
        call mpiacct_region_begin('halo')
        call MPI_Sendrecv(edge, halo_size, MPI_DOUBLE_PRECISION, modulo(rank + 1, ranks), 0, &
                          halo, halo_size, MPI_DOUBLE_PRECISION, modulo(rank - 1, ranks), 0, &
                          MPI_COMM_WORLD, MPI_STATUS_IGNORE)
        call mpiacct_region_end('halo')
        call MPI_Allreduce(MPI_IN_PLACE, residual, 1, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD)
        call mpiacct_region_end('solve')
    end subroutine

    subroutine report()
        type(mpiacct_counters) :: total, reduce
        integer :: ierror

        call mpiacct_read(total, ierror)
        if (ierror == 0) call mpiacct_read_function('MPI_Allreduce', reduce, ierror)
        if (ierror /= 0) then
            print '(a, i0, a)', 'step ', step, ': nothing is counting'
            return
        end if
        print '(5(a, i0), a, f8.6, a)', 'step ', step, ': sent ', total%sent, ' (', reduce%sent, &
            ' in MPI_Allreduce), received ', total%received, ', messages ', total%messages, &
            ', ', total%mpi_seconds, ' s in MPI'
    end subroutine
end program
