/* One rank under MPI_THREAD_MULTIPLE, sending to itself. It prints the bytes and messages that it
 * has sent, which is also what it has received. With the argument "wait", two threads wait in
 * MPI_Recv for the same second instead. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { THREADS = 4, ROUNDS = 2000, PENDING = 20000, WAVES = 100 };

static MPI_Request posted[PENDING];

/* Requests and datatypes are made and freed all the time, so threads get each other's handles. */
static void *churn(void *tag_pointer)
{
    const int tag = *(const int *)tag_pointer;
    char out[THREADS] = "";
    char in[64];
    MPI_Request requests[2];
    MPI_Datatype type;

    for (int i = 0; i < ROUNDS; i++) {
        MPI_Type_contiguous(tag + 1, MPI_BYTE, &type);
        MPI_Type_commit(&type);
        MPI_Irecv(in, sizeof in, MPI_BYTE, 0, tag, MPI_COMM_SELF, &requests[0]);
        MPI_Isend(out, 1, type, 0, tag, MPI_COMM_SELF, &requests[1]);
        MPI_Type_free(&type);
        for (int done = 0; !done;)
            MPI_Testall(2, requests, &done, MPI_STATUSES_IGNORE);
    }
    return NULL;
}

static void *complete_a_share(void *tag_pointer)
{
    const int share = *(const int *)tag_pointer;

    MPI_Waitall(PENDING / THREADS, &posted[share * PENDING / THREADS], MPI_STATUSES_IGNORE);
    return NULL;
}

static void *exchange_once(void *tag_pointer)
{
    const int tag = *(const int *)tag_pointer;
    const int out = 0;
    int in;

    MPI_Sendrecv(&out, 1, MPI_INT, 0, tag, &in, 1, MPI_INT, 0, tag, MPI_COMM_SELF,
                 MPI_STATUS_IGNORE);
    return NULL;
}

static void *wait_or_release(void *tag_pointer)
{
    const int tag = *(const int *)tag_pointer;

    if (tag < 2) {
        MPI_Recv(NULL, 0, MPI_INT, 0, tag, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    } else {
        sleep(1);
        MPI_Send(NULL, 0, MPI_INT, 0, tag - 2, MPI_COMM_SELF);
    }
    return NULL;
}

static void in_threads(void *(*function)(void *))
{
    pthread_t threads[THREADS];
    int tags[THREADS];

    for (int i = 0; i < THREADS; i++) {
        tags[i] = i;
        pthread_create(&threads[i], NULL, function, &tags[i]);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void move_bytes(void)
{
    static double in[PENDING][4];
    const double out = 0;

    in_threads(churn);
    for (int i = 0; i < PENDING; i++)
        MPI_Irecv(in[i], 4, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, &posted[i]);
    for (int i = 0; i < PENDING; i++)
        MPI_Send(&out, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF);
    in_threads(complete_a_share);
    for (int i = 0; i < WAVES; i++)
        in_threads(exchange_once);

    const int bytes = ROUNDS * THREADS * (THREADS + 1) / 2 + PENDING * 8 + WAVES * THREADS * 4;
    printf("%d|%d|%d\n", bytes, bytes, ROUNDS * THREADS + PENDING + WAVES * THREADS);
}

int main(int argc, char **argv)
{
    int level;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    if (level != MPI_THREAD_MULTIPLE)
        MPI_Abort(MPI_COMM_WORLD, 1);
    if (argc > 1 && strcmp(argv[1], "wait") == 0)
        in_threads(wait_or_release);
    else
        move_bytes();
    MPI_Finalize();
    return 0;
}
