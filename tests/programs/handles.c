/* Handles that come and go. The argument says how. */
#include <malloc.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char out[1000];
static char in[8000];

static void pass_on(MPI_Comm comm)
{
    int rank;
    int size;

    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    MPI_Sendrecv(out, 100, MPI_CHAR, (rank + 1) % size, 0, in, 100, MPI_CHAR,
                 (rank + size - 1) % size, 0, comm, MPI_STATUS_IGNORE);
}

/* Keeps a block of each small size in turn, which takes the place of what MPI has just freed.
 * Prints how much the heap has grown, in KiB. */
static void churn(void)
{
    static void *volatile kept;
    MPI_Comm comm;

    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &(int){0});
    const struct mallinfo2 before = mallinfo2();
    for (size_t size = 200; size < 600; size += 16)
        for (int i = 0; i < 3000; i++) {
            MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &comm);
            MPI_Barrier(comm);
            MPI_Bcast(out, 1, MPI_CHAR, 0, comm);
            pass_on(comm);
            MPI_Comm_free(&comm);
            kept = malloc(size);
        }
    const struct mallinfo2 after = mallinfo2();
    printf("%zu\n", (after.arena + after.hblkhd - before.arena - before.hblkhd) / 1024);
    MPI_Finalize();
}

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5

static MPI_Session begin(void)
{
    MPI_Session session;

    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    return session;
}

static MPI_Comm comm_of(MPI_Session session, const char *set)
{
    MPI_Group group;
    MPI_Comm comm;

    MPI_Group_from_session_pset(session, set, &group);
    MPI_Comm_create_from_group(group, set, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&group);
    return comm;
}

/* Gathers a block from each rank of the set, and frees nothing. */
static void gather_in_session(const char *set, int bytes)
{
    MPI_Session session = begin();
    MPI_Datatype block;

    MPI_Type_contiguous(bytes, MPI_CHAR, &block);
    MPI_Type_commit(&block);
    MPI_Allgather(out, 1, block, in, 1, block, comm_of(session, set));
    MPI_Session_finalize(&session);
}

static void use_sessions(const char *how)
{
    if (strcmp(how, "one-after-another") == 0) {
        gather_in_session("mpi://SELF", 10);
        gather_in_session("mpi://WORLD", 1000);
        return;
    }
    MPI_Session first = begin();
    MPI_Session second = begin();
    MPI_Session_finalize(&first);
    MPI_Comm comm = comm_of(second, "mpi://WORLD");
    pass_on(comm);
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&second);
}

#else
#define use_sessions(how) abort()
#endif

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "churn") == 0)
        churn();
    else if (argc > 1)
        use_sessions(argv[1]);
    return 0;
}
