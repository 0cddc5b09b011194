/* Programs and libraries that stand beside MPI. A macro picks one. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#if defined(PROBE) /* asks whether MPI is there, in both of the usual ways */

int MPI_Init(int *argc, char ***argv) __attribute__((weak));

int main(void)
{
    printf("weak %d, dlsym %d %d\n", MPI_Init != NULL, dlsym(RTLD_DEFAULT, "MPI_Init") != NULL,
           dlsym(RTLD_DEFAULT, "MPI_Init_thread") != NULL);
    return 0;
}

#elif defined(STUB) /* a serial stand-in for MPI; with LANDMARK, a real one of an unknown ABI */

int MPI_Init(int *argc, char ***argv)
{
    return argc != NULL && argv == NULL ? 11 : -11;
}

int MPI_Sendrecv(long a, long b, long c, long d, long e, long f, long g, long h)
{
    return (int)(a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h);
}

int MPI_Finalize(void)
{
    return puts("stub ends") < 0;
}

#ifdef LANDMARK
int PMPI_Comm_rank(void)
{
    return 0;
}
#endif

#elif defined(STUB_USER) /* as a program, or as a module with the function main */

int MPI_Init(int *argc, char ***argv);
int MPI_Sendrecv(long a, long b, long c, long d, long e, long f, long g, long h);

int main(void)
{
    int argc = 0;

    printf("stub %d %d\n", MPI_Init(&argc, NULL), MPI_Sendrecv(1, 2, 3, 4, 5, 6, 7, 8));
    return 0;
}

#elif defined(TAIL_CALLER) /* with -O2, a module whose call returns to the loader */

int MPI_Finalize(void);

int main(void)
{
    return MPI_Finalize();
}

#elif defined(LOADER) /* runs each module's main, as Python loads extensions: RTLD_LOCAL */

/* Marks before the path: + only loads it, - unloads it afterwards, ^ is for RTLD_DEEPBIND, and =
 * for RTLD_GLOBAL. */
int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        const size_t marks = strspn(argv[i], "+-^=");
        void *const module =
            dlopen(argv[i] + marks, RTLD_NOW | (memchr(argv[i], '^', marks) ? RTLD_DEEPBIND : 0) |
                                        (memchr(argv[i], '=', marks) ? RTLD_GLOBAL : 0));
        int (*const run)(int, char **) = module ? dlsym(module, "main") : NULL;
        if (!run || (!memchr(argv[i], '+', marks) && run(1, argv) != 0))
            return 1;
        if (memchr(argv[i], '-', marks))
            dlclose(module);
    }
    return 0;
}

#elif defined(SHY) /* a module after which a user's process cannot open /proc/self/mem */

#include <sys/prctl.h>

int main(void)
{
    return prctl(PR_SET_DUMPABLE, 0) != 0 || fopen("/proc/self/mem", "we") != NULL;
}

#elif defined(STARTER) /* becomes its argument, and prints why if it cannot */

int main(int argc, char **argv)
{
    execv(argv[argc > 1], argv + 1);
    perror("execv");
    return 1;
}

#elif defined(SPAWNER) /* runs its argument; with OLD, as a program from before glibc 2.15 does */

#include <spawn.h>
#include <sys/wait.h>

#ifdef OLD
__asm__(".symver posix_spawnp, posix_spawnp@GLIBC_2.2.5");
#endif

int main(int argc, char **argv, char **environment)
{
    pid_t child;
    const int problem = posix_spawnp(&child, argv[argc > 1], NULL, NULL, argv + 1, environment);

    wait(NULL);
    printf("error %d\n", problem);
    return 0;
}

#elif defined(NEWER) /* uses a function of MPI 4 if its library has one */

int MPI_Send_c(void) __attribute__((weak));

int main(void)
{
    printf("large counts %d %d\n", MPI_Send_c != NULL, dlsym(RTLD_DEFAULT, "MPI_Send_c") != NULL);
    return 0;
}

#elif defined(USES_NEWER) /* and one that finds it with dlsym, once MPI runs */

#include <mpi.h>

int main(void)
{
    char bytes[9] = "";

    MPI_Init(NULL, NULL);
    int (*const bcast)(void *, MPI_Count, MPI_Datatype, int, MPI_Comm) =
        dlsym(RTLD_DEFAULT, "MPI_Bcast_c");
    puts(bcast && bcast(bytes, sizeof bytes, MPI_BYTE, 0, MPI_COMM_WORLD) == 0 ? "used" : "absent");
    return MPI_Finalize();
}

#elif defined(STEP) /* a module for one part of a run: 1 starts, 2 sends 9 bytes, 3 ends */

#include <mpi.h>

int main(void)
{
    char bytes[9] = "";

    if (STEP != 2)
        return STEP == 1 ? MPI_Init(NULL, NULL) : MPI_Finalize();
    return MPI_Sendrecv(bytes, 9, MPI_BYTE, 0, 0, (char[9]){0}, 9, MPI_BYTE, 0, 0, MPI_COMM_SELF,
                        MPI_STATUS_IGNORE);
}

#elif defined(TOOL) /* another PMPI tool; with NEXT, one that looks that name up */

#include <mpi.h>

static int seen;

int MPI_Sendrecv(const void *out, int count, MPI_Datatype type, int dest, int tag, void *in,
                 int room, MPI_Datatype room_type, int source, int wanted, MPI_Comm comm,
                 MPI_Status *status)
{
#ifdef NEXT
    __typeof__(MPI_Sendrecv) *const next = dlsym(RTLD_NEXT, NEXT);
#else
    __typeof__(MPI_Sendrecv) *const next = PMPI_Sendrecv;
#endif

    seen++;
    return next(out, count, type, dest, tag, in, room, room_type, source, wanted, comm, status);
}

#ifdef BOTH
__typeof__(MPI_Sendrecv) PMPI_Sendrecv __attribute__((alias("MPI_Sendrecv")));
#endif

int MPI_Finalize(void)
{
    printf("the tool saw %d\n", seen);
    return PMPI_Finalize();
}

#elif defined(STEPPED_CLOCK) /* a wall clock that goes back an hour at each reading */

int clock_gettime(clockid_t clock, struct timespec *time)
{
    static time_t steps;
    int (*const real)(clockid_t, struct timespec *) = dlsym(RTLD_NEXT, "clock_gettime");
    const int result = real(clock, time);

    if (clock == CLOCK_REALTIME && steps < 1000)
        steps++;
    if (clock == CLOCK_REALTIME)
        time->tv_sec -= 3600 * steps;
    return result;
}

#else

#ifdef OWN_OPTIONS
const char *__asan_default_options(void)
{
    return "detect_leaks=0";
}
#endif

int main(void)
{
    puts("hello");
    return 3;
}

#endif
