/* The back end's view of the MPI library, and all that differs between ABIs. A back end is not
 * linked to MPI: it reaches the library that the program has loaded through `real`. */
#ifndef MPIACCT_PMPI_BACKEND_ABI_H
#define MPIACCT_PMPI_BACKEND_ABI_H

#include <stdbool.h>
#include <stdint.h>

#include "pmpi/backend/mpi_headers.h"

#include "functions.h" /* generated */

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Functions that the back end calls for itself. */
#define QUERIES(X)                                                                               \
    X(MPI_Cart_shift)                                                                            \
    X(MPI_Cartdim_get) X(MPI_Comm_create_keyval) X(MPI_Comm_rank) X(MPI_Comm_remote_size)        \
        X(MPI_Comm_set_attr) X(MPI_Comm_size) X(MPI_Comm_test_inter) X(MPI_Dist_graph_neighbors) \
            X(MPI_Dist_graph_neighbors_count) X(MPI_Error_class) X(MPI_Finalized)                \
                X(MPI_Get_elements_x) X(MPI_Get_library_version) X(MPI_Graph_neighbors)          \
                    X(MPI_Graph_neighbors_count) X(MPI_Group_free) X(MPI_Group_rank)             \
                        X(MPI_Group_size) X(MPI_Initialized) X(MPI_Query_thread)                 \
                            X(MPI_Test_cancelled) X(MPI_Topo_test) X(MPI_Type_size_x)            \
                                SESSION_QUERIES(X)
#if HAVE_MPI_Session_init
#define SESSION_QUERIES(X) X(MPI_Group_from_session_pset)
#else
#define SESSION_QUERIES(X)
#endif

#pragma GCC visibility push(hidden)

extern struct real {
#define X(name) __typeof__(P##name) *name; // NOLINT(bugprone-macro-parentheses)
    WRAPPED(X) QUERIES(X)
#undef X
} real;

#define X(name) __typeof__(P##name) wrap_##name;
WRAPPED(X)
#undef X

#if defined(OPEN_MPI)

/* Open MPI's predefined handles are the addresses of variables in the library. */
#define PREDEFINED(X)     \
    X(ompi_mpi_comm_self) \
    X(ompi_mpi_comm_world) X(ompi_mpi_op_no_op) X(ompi_request_empty) X(ompi_request_null)
extern struct predefined {
#define X(name) void *name; // NOLINT(bugprone-macro-parentheses)
    PREDEFINED(X)
#undef X
} predefined;
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, name) ((type)predefined.name)

ALWAYS_INLINE uint64_t status_bytes(const MPI_Status *status)
{
    return status->_cancelled ? 0 : status->_ucount;
}

/* Whether this is the null request, or the one handle given to all that are complete at once. */
ALWAYS_INLINE bool request_is_constant(MPI_Request request)
{
    return request == predefined.ompi_request_empty || request == MPI_REQUEST_NULL;
}

#elif defined(MPI_ABI_VERSION)

ALWAYS_INLINE uint64_t status_bytes(const MPI_Status *status)
{
    MPI_Count bytes = 0;
    int cancelled = 0;

    real.MPI_Test_cancelled(status, &cancelled);
    if (!cancelled)
        real.MPI_Get_elements_x(status, MPI_BYTE, &bytes);
    return bytes > 0 ? (uint64_t)bytes : 0;
}

ALWAYS_INLINE bool request_is_constant(MPI_Request request)
{
    return request == MPI_REQUEST_NULL;
}

#elif defined(MPICH)

ALWAYS_INLINE uint64_t status_bytes(const MPI_Status *status)
{
    const uint32_t high = (uint32_t)status->count_hi_and_cancelled;
    return high & 1 ? 0 : (uint64_t)(high >> 1) << 32 | (uint32_t)status->count_lo;
}

/* A handle's top two bits are 0 for the null handle and 1 for a built-in object. */
ALWAYS_INLINE bool request_is_constant(MPI_Request request)
{
    return (uint32_t)request >> 30 <= 1;
}

#else
#error "mpiacct knows the ABIs of Open MPI, MPICH and the MPI 5 standard, and this is none of them"
#endif

#pragma GCC visibility pop

#endif
