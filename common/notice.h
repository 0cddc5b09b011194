/* How a job's processes reach whoever measures them: one datagram to a Unix socket. */
#ifndef MPIACCT_COMMON_NOTICE_H
#define MPIACCT_COMMON_NOTICE_H

#include "common/ledger.h"

/* The path of the step's socket, RunDir/JOB.STEP, is in a variable whose name is this prefix and a
 * number that is higher for a later step. MPICH's mpirun copies its own step's environment over
 * that of the step it starts, so one fixed name would not do. */
#define STEP_SOCKET_PREFIX "MPIACCT_SOCKET_"
/* The path of mpiacct-run's. */
#define RUN_SOCKET_VARIABLE "MPIACCT_RUN_SOCKET"
/* The words of --mpi-volume. */
#define WORDS_VARIABLE "MPIACCT_WORDS"

/* Programs that the shim leaves alone, each between two commas. */
#define EXCLUDE_VARIABLE "MPIACCT_EXCLUDE"

#define ASAN_OPTION "verify_asan_link_order=0"

#define SHIM_PATH PKGLIBDIR "/libmpiacct.so"
/* The loader expands $PLATFORM to a link back to the directory, or for a 32-bit program to one with
 * an empty library. A shell that expands it to nothing does no harm either. */
#if defined(__x86_64__)
#define SHIM_PRELOAD PKGLIBDIR "/$PLATFORM/libmpiacct.so"
#else
#define SHIM_PRELOAD SHIM_PATH
#endif

/* A rank's notice comes with its ledger, as a sealed memfd. */
struct notice {
    uint64_t magic;              /* LEDGER_MAGIC */
    uint64_t task;               /* as in the ledger */
    uint64_t max_rss;            /* of a process that is ending, or 0 */
    char note[LEDGER_TEXT_SIZE]; /* why a process cannot be counted, or empty */
};

/* Sends notice, with fd unless that is negative, to the socket at path unless that is NULL. It
 * waits for at most a second, and leaves no descriptor open. */
void notice_send(const char *path, struct notice *notice, int fd);

#endif
