! mpiacct's counters and regions, from Fortran. Compile this file with your program. There is
! nothing to link but libdl, which glibc has built in since 2.34, and the program also runs without
! mpiacct.
!
! The routines are those of mpiacct.h, which says what they do. As in mpi_f08, each is a subroutine
! whose last argument, ierror, may be left out. Trailing blanks are no part of a name.
module mpiacct
    use, intrinsic :: iso_c_binding
    implicit none
    private
    public :: mpiacct_counters, mpiacct_network
    public :: mpiacct_read, mpiacct_read_function, mpiacct_read_network
    public :: mpiacct_region_begin, mpiacct_region_end

    type, bind(c) :: mpiacct_counters
        integer(c_int64_t) :: sent = 0, received = 0, messages = 0
        real(c_double) :: mpi_seconds = 0
        integer(c_int64_t) :: calls = 0
        integer(c_int64_t) :: internal_sent = 0, internal_messages = 0, internal_known = 0
    end type

    type, bind(c) :: mpiacct_network
        integer(c_int64_t) :: sent = 0, received = 0, packets_out = 0, packets_in = 0
    end type

    ! A function of the library, which is looked up at its first use.
    type :: symbol
        character(len=32) :: name
        type(c_funptr) :: address = c_null_funptr
        logical :: missing = .false.
    end type

    integer(c_int), parameter :: not_counting = -1

    interface
        type(c_funptr) function dlsym(handle, name) bind(c)
            import
            type(c_ptr), value :: handle
            character(kind=c_char), intent(in) :: name(*)
        end function

        type(c_ptr) function dlerror() bind(c)
            import
        end function
    end interface

    abstract interface
        integer(c_int) function reader(result, size) bind(c)
            import
            type(c_ptr), value :: result
            integer(c_size_t), value :: size
        end function

        integer(c_int) function named_reader(name, result, size) bind(c)
            import
            character(kind=c_char), intent(in) :: name(*)
            type(c_ptr), value :: result
            integer(c_size_t), value :: size
        end function

        integer(c_int) function marker(name) bind(c)
            import
            character(kind=c_char), intent(in) :: name(*)
        end function
    end interface

contains

    ! Threads that race here all store the same values. A null handle is RTLD_DEFAULT.
    recursive logical function found(wanted)
        type(symbol), intent(inout) :: wanted
        type(c_ptr) :: ignored

        if (.not. (c_associated(wanted%address) .or. wanted%missing)) then
            wanted%address = dlsym(c_null_ptr, trim(wanted%name)//c_null_char)
            wanted%missing = .not. c_associated(wanted%address)
            if (wanted%missing) ignored = dlerror()
        end if
        found = c_associated(wanted%address)
    end function

    recursive subroutine read_into(wanted, result, size, ierror, name)
        type(symbol), intent(inout) :: wanted
        type(c_ptr), intent(in) :: result
        integer(c_size_t), intent(in) :: size
        integer, intent(out), optional :: ierror
        character(len=*), intent(in), optional :: name
        procedure(reader), pointer :: read_all
        procedure(named_reader), pointer :: read_one
        integer(c_int) :: status

        if (.not. found(wanted)) then
            status = not_counting
        else if (present(name)) then
            call c_f_procpointer(wanted%address, read_one)
            status = read_one(trim(name)//c_null_char, result, size)
        else
            call c_f_procpointer(wanted%address, read_all)
            status = read_all(result, size)
        end if
        if (present(ierror)) ierror = status
    end subroutine

    recursive subroutine mark(wanted, name, ierror)
        type(symbol), intent(inout) :: wanted
        character(len=*), intent(in) :: name
        integer, intent(out), optional :: ierror
        procedure(marker), pointer :: mark_region
        integer(c_int) :: status

        status = not_counting
        if (found(wanted)) then
            call c_f_procpointer(wanted%address, mark_region)
            status = mark_region(trim(name)//c_null_char)
        end if
        if (present(ierror)) ierror = status
    end subroutine

    recursive subroutine mpiacct_read(counters, ierror)
        type(mpiacct_counters), intent(out), target :: counters
        integer, intent(out), optional :: ierror
        type(symbol), save :: wanted = symbol('mpiacct_read_v1')

        call read_into(wanted, c_loc(counters), c_sizeof(counters), ierror)
    end subroutine

    recursive subroutine mpiacct_read_function(name, counters, ierror)
        character(len=*), intent(in) :: name
        type(mpiacct_counters), intent(out), target :: counters
        integer, intent(out), optional :: ierror
        type(symbol), save :: wanted = symbol('mpiacct_read_function_v1')

        call read_into(wanted, c_loc(counters), c_sizeof(counters), ierror, name)
    end subroutine

    recursive subroutine mpiacct_read_network(network, ierror)
        type(mpiacct_network), intent(out), target :: network
        integer, intent(out), optional :: ierror
        type(symbol), save :: wanted = symbol('mpiacct_read_network_v1')

        call read_into(wanted, c_loc(network), c_sizeof(network), ierror)
    end subroutine

    recursive subroutine mpiacct_region_begin(name, ierror)
        character(len=*), intent(in) :: name
        integer, intent(out), optional :: ierror
        type(symbol), save :: wanted = symbol('mpiacct_region_begin_v1')

        call mark(wanted, name, ierror)
    end subroutine

    recursive subroutine mpiacct_region_end(name, ierror)
        character(len=*), intent(in) :: name
        integer, intent(out), optional :: ierror
        type(symbol), save :: wanted = symbol('mpiacct_region_end_v1')

        call mark(wanted, name, ierror)
    end subroutine
end module
