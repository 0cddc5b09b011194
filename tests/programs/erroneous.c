/* Makes mistakes in each wait and test call, with statuses ignored, and prints all that a program
 * can see of the outcome. A second rank only sends what is to arrive during a call. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

enum { MOST = 3 };

static int handled;
static int done;
static int number;
static int indices[MOST];

static void count_error(MPI_Comm *comm, int *error, ...)
{
    (void)comm, (void)error;
    handled++;
}

static int waitall(int count, MPI_Request *requests)
{
    return MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
}

static int testall(int count, MPI_Request *requests)
{
    return MPI_Testall(count, requests, &done, MPI_STATUSES_IGNORE);
}

static int waitsome(int count, MPI_Request *requests)
{
    return MPI_Waitsome(count, requests, &number, indices, MPI_STATUSES_IGNORE);
}

static int testsome(int count, MPI_Request *requests)
{
    return MPI_Testsome(count, requests, &number, indices, MPI_STATUSES_IGNORE);
}

static int waitany(int count, MPI_Request *requests)
{
    return MPI_Waitany(count, requests, &number, MPI_STATUS_IGNORE);
}

static int testany(int count, MPI_Request *requests)
{
    return MPI_Testany(count, requests, &number, &done, MPI_STATUS_IGNORE);
}

static int wait_first(int count, MPI_Request *requests)
{
    return MPI_Wait(count > 0 ? requests : NULL, MPI_STATUS_IGNORE);
}

static int test_first(int count, MPI_Request *requests)
{
    return MPI_Test(count > 0 ? requests : NULL, &done, MPI_STATUS_IGNORE);
}

static const struct completion {
    const char *name;
    int (*call)(int count, MPI_Request *requests);
} completions[] = {{"Waitall", waitall},   {"Testall", testall}, {"Waitsome", waitsome},
                   {"Testsome", testsome}, {"Waitany", waitany}, {"Testany", testany},
                   {"Wait", wait_first},   {"Test", test_first}};

/* A letter for each receive: good, truncated, truncated and persistent, or never sent. Only Open
 * MPI gives up on the last once another has failed. */
static const char *const receives[] = {
    "t",  "gt",  "tg", "tt", "p", "gp", "pt",
#ifdef OPEN_MPI
    "tn", "gtn", "pn",
#endif
};

static void report(const struct completion *completion, const char *what, int count,
                   MPI_Request *requests)
{
    int class;

    handled = done = number = 0;
    MPI_Error_class(completion->call(count, requests), &class);
    printf("%s %s: class %d, handled %d, done %d, number %d, left", completion->name, what, class,
           handled, done, number);
    for (int i = 0; requests && i < count; i++)
        printf(" %d", requests[i] != MPI_REQUEST_NULL);
    puts("");
}

static void post(char letter, int source, int tag, int buffer[2], MPI_Request *request)
{
    if (letter == 'p') {
        MPI_Recv_init(buffer, 1, MPI_INT, source, tag, MPI_COMM_WORLD, request);
        MPI_Start(request);
    } else {
        MPI_Irecv(buffer, letter == 'g' ? 2 : 1, MPI_INT, source, tag, MPI_COMM_WORLD, request);
    }
}

static void truncate_some(const struct completion *completion, const char *letters)
{
    static int tag;
    static int in[MOST][2];
    static const int out[2];
    MPI_Request requests[MOST];
    int count = 0;

    for (; letters[count]; count++) {
        const char letter = letters[count];
        tag++;
        if (letter != 'n') {
            MPI_Bsend(out, 2, MPI_INT, 0, tag, MPI_COMM_WORLD);
            MPI_Probe(0, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
        post(letter, 0, tag, in[count], &requests[count]);
    }
    report(completion, letters, count, requests);
}

static void truncate_while_waiting(int rank, const char *letters)
{
    static int buffers[MOST][2];
    MPI_Request requests[MOST];
    int count = 0;

    MPI_Barrier(MPI_COMM_WORLD);
    if (rank > 0)
        usleep(300000);
    for (; letters[count]; count++)
        if (rank > 0)
            MPI_Send(buffers[count], 2, MPI_INT, 0, count, MPI_COMM_WORLD);
        else
            post(letters[count], 1, count, buffers[count], &requests[count]);
    if (rank == 0)
        report(&(struct completion){"Waitall, late,", waitall}, letters, count, requests);
}

int main(int argc, char **argv)
{
    static char buffer[1 << 16];
    MPI_Errhandler handler;
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Buffer_attach(buffer, sizeof buffer);
    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    truncate_while_waiting(rank, "t");
    truncate_while_waiting(rank, "gt");
    truncate_while_waiting(rank, "p");
    for (size_t c = 0; rank == 0 && c < sizeof completions / sizeof *completions; c++) {
        MPI_Request null = MPI_REQUEST_NULL;
        for (size_t r = 0; r < sizeof receives / sizeof *receives; r++)
            truncate_some(&completions[c], receives[r]);
        report(&completions[c], "negative count", -1, &null);
        report(&completions[c], "no array", 1, NULL);
    }
    MPI_Finalize();
    return 0;
}
