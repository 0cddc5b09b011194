#include "pmpi/backend/handles.h"

#include <stdlib.h>
#include <string.h>

#include "pmpi/backend/book.h"
#include "pmpi/backend/call.h"
#include "pmpi/backend/forget.h"
#include "pmpi/backend/routes.h"

struct table known_comms = {&table_empty};

/* A handle is forgotten before it is freed, since another thread may be given it at once. Its
 * attributes' callbacks can still use it, and what they learn must not outlive it. */
static _Thread_local struct {
    unsigned depth;    /* frees that this thread is in */
    struct comm *comm; /* the last description that was kept out of the table */
} freeing __attribute__((tls_model("initial-exec")));

bool handles_are_dying(void)
{
    return freeing.depth > 0;
}

uint64_t buffer_size_slowly(MPI_Count count, MPI_Datatype type)
{
    struct known_type *const known = type_place(this_thread, type);
    MPI_Count size = 0;

    if (count <= 0 || real.MPI_Type_size_x(type, &size) != MPI_SUCCESS || size < 0)
        return 0;
    if (freeing.depth == 0) {
        known->size = (uint64_t)size;
        __atomic_store_n(&known->handle, KEY(type), __ATOMIC_RELAXED);
    }
    return (uint64_t)count * (uint64_t)size;
}

static void count_neighbors(MPI_Comm handle, int topology, struct comm *comm)
{
    int weighted;

    if (topology == MPI_CART) {
        real.MPI_Cartdim_get(handle, &comm->in.count);
        comm->out.count = comm->in.count *= 2;
    } else if (topology == MPI_GRAPH) {
        real.MPI_Graph_neighbors_count(handle, comm->rank, &comm->in.count);
        comm->out.count = comm->in.count;
    } else if (topology == MPI_DIST_GRAPH) {
        real.MPI_Dist_graph_neighbors_count(handle, &comm->in.count, &comm->out.count, &weighted);
    }
}

/* ranks has room for both directions, and as much again for weights. */
static void list_neighbors(MPI_Comm handle, int topology, struct comm *comm)
{
    int *const in = comm->ranks;
    int *const out = in + comm->in.count;
    int *const weights = out + comm->out.count;

    comm->in.ranks = comm->out.ranks = in;
    if (topology == MPI_CART) {
        for (int i = 0; i < comm->in.count; i += 2)
            real.MPI_Cart_shift(handle, i / 2, 1, &in[i], &in[i + 1]);
    } else if (topology == MPI_GRAPH) {
        real.MPI_Graph_neighbors(handle, comm->rank, comm->in.count, in);
    } else if (topology == MPI_DIST_GRAPH) {
        real.MPI_Dist_graph_neighbors(handle, comm->in.count, in, weights, comm->out.count, out,
                                      weights + comm->in.count);
        comm->out.ranks = out;
    }
}

static struct comm *describe(MPI_Comm handle)
{
    struct comm facts = {0};
    int inter = 0;
    int topology = MPI_UNDEFINED;

    real.MPI_Comm_rank(handle, &facts.rank);
    real.MPI_Comm_size(handle, &facts.size);
    real.MPI_Comm_test_inter(handle, &inter);
    facts.inter = inter;
    facts.peers = facts.size;
    if (inter)
        real.MPI_Comm_remote_size(handle, &facts.peers);
    else
        real.MPI_Topo_test(handle, &topology);
    count_neighbors(handle, topology, &facts);

    const size_t ranks = 2 * ((size_t)facts.in.count + (size_t)facts.out.count);
    struct comm *const comm = malloc(sizeof *comm + ranks * sizeof *comm->ranks);
    if (comm) {
        *comm = facts;
        list_neighbors(handle, topology, comm);
    }
    return comm;
}

/* Unlike a size, a description stays in the level where it was put, so that it is freed once. */
const struct comm *comm_of_slowly(MPI_Comm handle)
{
    static const struct comm unknown;
    struct comm **value = table_find(&known_comms, KEY(handle));
    struct comm *known = value ? __atomic_load_n(value, __ATOMIC_ACQUIRE) : NULL;

    if (known)
        return known;
    if (freeing.depth > 0) {
        free(freeing.comm);
        freeing.comm = NULL;
    }
    value = freeing.depth > 0 ? &freeing.comm : table_put(&known_comms, KEY(handle));
    struct comm *const comm = value ? describe(handle) : NULL;
    if (!comm) {
        book_note("out of memory: some collectives' bytes are missing");
        return &unknown;
    }
    if (__atomic_compare_exchange_n(value, &known, comm, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        return comm;
    free(comm);
    return known;
}

int wrap_MPI_Type_free(MPI_Datatype *type)
{
    for (struct thread *thread = threads_first(); thread && type; thread = thread->next) {
        struct known_type *const known = type_place(thread, *type);
        if (SHARED_WORD(known->handle) == KEY(*type))
            __atomic_store_n(&known->handle, 0, __ATOMIC_RELAXED);
    }
    freeing.depth++;
    const int result = real.MPI_Type_free(type);
    freeing.depth--;
    return result;
}

void handles_forget_all(void)
{
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        memset(thread->types, 0, sizeof thread->types);
    table_clear(&known_comms, forget_pointer);
    routes_forget_all();
}

static int free_comm(int (*release)(MPI_Comm *), MPI_Comm *comm)
{
    if (comm) {
        routes_forget(KEY(*comm));
        forget_handle(&known_comms, KEY(*comm), forget_pointer);
    }
    freeing.depth++;
    const int result = release(comm);
    freeing.depth--;
    return result;
}

int wrap_MPI_Comm_free(MPI_Comm *comm)
{
    ENTER(Comm_free, free_comm(real.MPI_Comm_free, comm));
    const int result = free_comm(real.MPI_Comm_free, comm);
    call_leave_sized(call, 0);
    return result;
}

int wrap_MPI_Comm_disconnect(MPI_Comm *comm)
{
    ENTER(Comm_disconnect, free_comm(real.MPI_Comm_disconnect, comm));
    const int result = free_comm(real.MPI_Comm_disconnect, comm);
    call_leave_sized(call, 0);
    return result;
}
