/* MPI_Waitall for a program that ignores the statuses, which we need.
 *
 * Open MPI raises different errors when it is given statuses. Up to 5.0.7 at least, it then
 * overlooks a failed persistent request. Without them, later releases overlook what has failed
 * before the call, unless a request is still pending. So the error is raised apart from the
 * waiting, by the function that MPI_Waitall uses. */
#ifndef MPIACCT_PMPI_BACKEND_WAITALL_H
#define MPIACCT_PMPI_BACKEND_WAITALL_H

#include "pmpi/backend/abi.h"
#include "pmpi/backend/book.h"

#ifdef OPEN_MPI

static inline int waitall_raise(int count, MPI_Request handles[])
{
    int (*const raise)(int, MPI_Request *, const char *) =
        predefined.ompi_errhandler_request_invoke;
    return raise && raise(count, handles, "MPI_Waitall") ? MPI_ERR_IN_STATUS : MPI_SUCCESS;
}

/* For a wait that has claimed success. */
ALWAYS_INLINE int waitall_review(int count, MPI_Request handles[], const MPI_Status statuses[],
                                 int *outcome)
{
    for (int i = 0; i < count; i++)
        if (unlikely(statuses[i].MPI_ERROR != MPI_SUCCESS)) {
            *outcome = MPI_ERR_IN_STATUS;
            return waitall_raise(count, handles);
        }
    return *outcome = MPI_SUCCESS;
}

#endif

#if OMPI_MAJOR_VERSION == 5

/* No function tells a request's error without making progress. The status lies where the library
 * has put MPI_PROC_NULL and MPI_ANY_TAG into its empty request, which depends on how it was built.
 */
static inline size_t waitall_find_error(void)
{
    enum { MOST_BEFORE = 64 };
    const int *const words = predefined.ompi_request_empty;

    for (size_t i = 0; i < MOST_BEFORE; i++)
        if (words[i] == MPI_PROC_NULL && words[i + 1] == MPI_ANY_TAG)
            return i + 2;
    return 0;
}

/* The handles must be valid. A request that has failed stays until its error is raised. */
ALWAYS_INLINE int waitall_count_failed(int count, const MPI_Request handles[])
{
    static size_t known_place;
    size_t place = __atomic_load_n(&known_place, __ATOMIC_RELAXED);
    int failed = 0;

    if (unlikely(!place))
        __atomic_store_n(&known_place, place = waitall_find_error(), __ATOMIC_RELAXED);
    for (int i = 0; i < count; i++)
        failed += __atomic_load_n((const int *)handles[i] + place, __ATOMIC_RELAXED) != MPI_SUCCESS;
    return failed;
}

#endif

/* Returns what the program is to get. *outcome is what goes with the statuses. */
ALWAYS_INLINE int waitall_unseen(int count, MPI_Request handles[], MPI_Status statuses[],
                                 int *outcome)
{
#if OMPI_MAJOR_VERSION == 4
    *outcome = real.MPI_Waitall(count, handles, statuses);
    return likely(*outcome == MPI_SUCCESS) ? waitall_review(count, handles, statuses, outcome)
                                           : *outcome;
#elif OMPI_MAJOR_VERSION == 5
    bool (*const are_valid)(MPI_Request *, int) = predefined.ompi_request_check_same_instance;
    int (*const wait)(size_t, MPI_Request *, MPI_Status *) =
        predefined.ompi_request_default_wait_all;

    if (unlikely(!wait || !are_valid || book->header.state == LEDGER_FINISHED ||
                 !are_valid(handles, count)))
        return *outcome = real.MPI_Waitall(count, handles, statuses);
    const int failed_before = waitall_count_failed(count, handles);
    if (likely(wait((size_t)count, handles, statuses) == MPI_SUCCESS))
        return waitall_review(count, handles, statuses, outcome);
    *outcome = MPI_ERR_IN_STATUS;
    if (waitall_count_failed(count, handles) > failed_before)
        return waitall_raise(count, handles);
    for (int i = 0; i < count; i++)
        if (statuses[i].MPI_ERROR == MPI_ERR_PENDING)
            return waitall_raise(count, handles);
    /* Only the failed requests are left, so this returns at once, with the library's verdict. */
    return real.MPI_Waitall(count, handles, MPI_STATUSES_IGNORE);
#else
    return *outcome = real.MPI_Waitall(count, handles, statuses);
#endif
}

#endif
