/* Each rank sends 80,000 bytes round a ring and receives as many, prints where it ran, and then
 * does what its argument says. Every ending comes after all the traffic. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROUNDS = 10, WORDS = 1000 };

static int rank;
static int size;
static char *program;

static void ring(MPI_Comm comm)
{
    static double out[WORDS];
    static double in[WORDS];

    for (int i = 0; i < ROUNDS; i++)
        MPI_Sendrecv(out, WORDS, MPI_DOUBLE, (rank + 1) % size, 0, in, WORDS, MPI_DOUBLE,
                     (rank + size - 1) % size, 0, comm, MPI_STATUS_IGNORE);
}

static void await_rank_0(void)
{
    MPI_Recv(NULL, 0, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void late(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        sleep(2);
        MPI_Send(NULL, 0, MPI_INT, 1, 1, MPI_COMM_WORLD);
    } else if (rank == 1) {
        await_rank_0();
    }
}

/* Without the barrier, MPICH 5 lets one side end while the other is still connecting to it. */
static void part(MPI_Comm *relatives)
{
    MPI_Barrier(*relatives);
    MPI_Comm_disconnect(relatives);
}

static void spawn(void)
{
    MPI_Comm children;

    MPI_Comm_spawn(program, MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &children,
                   MPI_ERRCODES_IGNORE);
    part(&children);
}

static void have_children(void)
{
    int status = 0;

    if (fork() == 0)
        exit(7);
    wait(&status);
    // NOLINTNEXTLINE(cert-env33-c)
    if (WEXITSTATUS(status) != 7 || system("exit 3") != 3 << 8)
        MPI_Abort(MPI_COMM_WORLD, 1);
}

/* The others are left waiting in MPI_Recv. */
static void end_rank_0(const char *how)
{
    if (rank > 0)
        await_rank_0();
    usleep(500000);
    if (strcmp(how, "abort") == 0)
        MPI_Abort(MPI_COMM_WORLD, 5);
    else if (strcmp(how, "segfault") == 0)
        raise(SIGSEGV);
    else if (strcmp(how, "kill") == 0)
        raise(SIGKILL);
    else if (strcmp(how, "exit") == 0)
        exit(6);
    puts("hanging");
    fflush(stdout);
    pause();
}

static void act(const char *action)
{
    if (strcmp(action, "late") == 0)
        late();
    else if (strcmp(action, "spawn") == 0)
        spawn();
    else if (strcmp(action, "fork") == 0)
        have_children();
    else if (strcmp(action, "linger") == 0 && rank == 0)
        end_rank_0("hang");
    else if (strncmp(action, "end=", 4) == 0)
        end_rank_0(action + 4);
}

int main(int argc, char **argv)
{
    const char *const action = argc > 1 ? argv[1] : "";
    char host[64] = "";
    MPI_Comm parent;

    program = argv[0];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    ring(MPI_COMM_WORLD);
    gethostname(host, sizeof host - 1);
    printf("%d|%s\n", rank, host);
    fflush(stdout);
    act(action);
    MPI_Comm_get_parent(&parent);
    if (parent != MPI_COMM_NULL)
        part(&parent);
    MPI_Finalize();
    if (strcmp(action, "exec") == 0)
        execlp("true", "true", NULL);
    return 0;
}
