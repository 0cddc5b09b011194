/* How a job's processes reach whoever measures them: one datagram to a Unix socket. */
#ifndef MPIACCT_COMMON_NOTICE_H
#define MPIACCT_COMMON_NOTICE_H

#include "common/ledger.h"

/* The path of the step's socket, RunDir/JOB.STEP, and of mpiacct-run's. */
#define STEP_SOCKET_VARIABLE "MPIACCT_STEP_SOCKET"
#define RUN_SOCKET_VARIABLE "MPIACCT_RUN_SOCKET"
/* The words of --mpi-volume. */
#define WORDS_VARIABLE "MPIACCT_WORDS"

/* Programs that the shim leaves alone, each between two commas. */
#define EXCLUDE_VARIABLE "MPIACCT_EXCLUDE"

#define SHIM_PATH PKGLIBDIR "/libmpiacct.so"

/* A rank's notice comes with its ledger, as a sealed memfd. */
struct notice {
    uint64_t magic;              /* LEDGER_MAGIC */
    uint64_t task;               /* as in the ledger */
    uint64_t max_rss;            /* of a process that is ending, or 0 */
    char note[LEDGER_TEXT_SIZE]; /* why a process cannot be counted, or empty */
};

#endif
