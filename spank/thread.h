/* Threads inside slurmstepd, which waits for them only so long. */
#ifndef MPIACCT_SPANK_THREAD_H
#define MPIACCT_SPANK_THREAD_H

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdint.h>

/* Returns 0 or an error number. The thread gets none of slurmstepd's signals. */
int thread_start(pthread_t *thread, void *(*function)(void *), void *argument);

/* These two return false after ns nanoseconds. */
bool thread_join(pthread_t thread, uint64_t ns);
bool thread_await(sem_t *posted, uint64_t ns);

#endif
