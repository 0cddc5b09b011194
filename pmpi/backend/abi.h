/* The back end's view of the MPI library, and all that differs between ABIs. A back end is not
 * linked to MPI: it reaches the library that the program has loaded through `real`. */
#ifndef MPIACCT_PMPI_BACKEND_ABI_H
#define MPIACCT_PMPI_BACKEND_ABI_H

#include <stdbool.h>
#include <stdint.h>

#include "pmpi/backend/mpi_headers.h"

#include "functions.h" /* generated */

/* Plain __builtin_expect means 90%, for which the compiler still spends registers on the rest. */
#define likely(condition) __builtin_expect_with_probability(!!(condition), 1, 0.998)
#define unlikely(condition) __builtin_expect_with_probability(!!(condition), 0, 0.998)
#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Functions that the back end calls for itself. */
// clang-format off
#define QUERIES(X) \
    X(MPI_Cart_shift) X(MPI_Cartdim_get) X(MPI_Comm_create_keyval) X(MPI_Comm_rank) \
    X(MPI_Comm_remote_size) X(MPI_Comm_set_attr) X(MPI_Comm_size) X(MPI_Comm_test_inter) \
    X(MPI_Dist_graph_neighbors) X(MPI_Dist_graph_neighbors_count) X(MPI_Error_class) \
    X(MPI_File_get_byte_offset) X(MPI_File_get_info) X(MPI_File_get_position) X(MPI_Finalized) \
    X(MPI_Get_elements_x) X(MPI_Get_library_version) X(MPI_Graph_neighbors) \
    X(MPI_Graph_neighbors_count) X(MPI_Group_free) X(MPI_Group_rank) X(MPI_Group_size) \
    X(MPI_Info_free) X(MPI_Info_get) X(MPI_Initialized) X(MPI_Query_thread) \
    X(MPI_Test_cancelled) X(MPI_Topo_test) X(MPI_Type_size_x) X(MPI_Comm_group) \
    X(MPI_Comm_remote_group) X(MPI_Group_translate_ranks) X(MPI_Win_get_group) \
    X(MPI_T_finalize) X(MPI_T_init_thread) X(MPI_T_pvar_get_index) X(MPI_T_pvar_handle_alloc) \
    X(MPI_T_pvar_read) X(MPI_T_pvar_session_create) X(MPI_T_pvar_session_free) \
    X(MPI_T_pvar_start) X(MPI_Type_get_extent_x) X(MPI_Type_get_true_extent_x) \
    SESSION_QUERIES(X)
// clang-format on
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

/* Open MPI's predefined handles are the addresses of variables in the library. The last three are
 * functions, for waitall.h. */
// clang-format off
#define PREDEFINED(X) \
    X(ompi_mpi_comm_self) X(ompi_mpi_comm_world) X(ompi_mpi_op_no_op) X(ompi_request_empty) \
    X(ompi_request_null) X(ompi_errhandler_request_invoke) X(ompi_request_check_same_instance) \
    X(ompi_request_default_wait_all)
// clang-format on
extern struct predefined {
#define X(name) void *name; // NOLINT(bugprone-macro-parentheses)
    PREDEFINED(X)
#undef X
} predefined;
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, name) ((type)predefined.name)

ALWAYS_INLINE uint64_t status_bytes(const MPI_Status *status)
{
    return status->_ucount;
}

ALWAYS_INLINE bool status_cancelled(const MPI_Status *status)
{
    return status->_cancelled;
}

/* MPICH throws the status of MPI_Isendrecv's receive away, and gives that of an older request. */
ALWAYS_INLINE bool isendrecv_has_status(void)
{
    return true;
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

    real.MPI_Get_elements_x(status, MPI_BYTE, &bytes);
    return bytes > 0 ? (uint64_t)bytes : 0;
}

ALWAYS_INLINE bool status_cancelled(const MPI_Status *status)
{
    int cancelled = 0;

    real.MPI_Test_cancelled(status, &cancelled);
    return cancelled;
}

extern bool library_is_mpich;

ALWAYS_INLINE bool isendrecv_has_status(void)
{
    return !library_is_mpich;
}

ALWAYS_INLINE bool request_is_constant(MPI_Request request)
{
    return request == MPI_REQUEST_NULL;
}

#elif defined(MPICH)

ALWAYS_INLINE uint64_t status_bytes(const MPI_Status *status)
{
    const uint32_t high = (uint32_t)status->count_hi_and_cancelled;
    return (uint64_t)(high >> 1) << 32 | (uint32_t)status->count_lo;
}

ALWAYS_INLINE bool status_cancelled(const MPI_Status *status)
{
    return status->count_hi_and_cancelled & 1;
}

ALWAYS_INLINE bool isendrecv_has_status(void)
{
    return false;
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
