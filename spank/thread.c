#include "spank/thread.h"

#include <errno.h>
#include <signal.h>

#include "common/clock.h"

int thread_start(pthread_t *thread, void *(*function)(void *), void *argument)
{
    sigset_t all;
    sigset_t before;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int status = pthread_create(thread, NULL, function, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status;
}

static struct timespec time_in(uint64_t ns)
{
    const uint64_t then = monotonic_ns() + ns;
    return (struct timespec){(time_t)(then / NS_PER_S), (long)(then % NS_PER_S)};
}

bool thread_join(pthread_t thread, uint64_t ns)
{
    const struct timespec deadline = time_in(ns);
    return pthread_clockjoin_np(thread, NULL, CLOCK_MONOTONIC, &deadline) == 0;
}

bool thread_await(sem_t *posted, uint64_t ns)
{
    const struct timespec deadline = time_in(ns);

    while (sem_clockwait(posted, CLOCK_MONOTONIC, &deadline) != 0)
        if (errno != EINTR)
            return false;
    return true;
}
