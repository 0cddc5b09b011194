/* Node records with chosen numbers. */
#ifndef MPIACCT_TESTS_MADE_UP_H
#define MPIACCT_TESTS_MADE_UP_H

#include <glib.h>

#include "common/record.h"

/* What is left at zero gives one node called n1, and a run of just these ranks. */
struct made_up {
    uint64_t id;
    uint64_t start; /* seconds; the step takes one more */
    const char *node;
    uint32_t format;
    uint32_t sequence;
    uint32_t job;
    uint32_t restart;
    uint32_t step;
    uint32_t uid;
    uint32_t nodes;
    uint32_t refused;

    uint64_t run;
    const char *program;
    uint32_t run_size;
    uint32_t ranks;
    uint32_t first_rank;
    uint32_t stride;
    uint32_t plain_tasks; /* numbered after the ranks */
    bool sampled;
    bool detail;

    /* For each rank. It also has 1 s of user time and 1 s of system time. */
    uint64_t sent; /* in two calls of MPI_Send; it receives as much in one of MPI_Recv */
    uint64_t memory;
    uint64_t window; /* seconds */
    uint64_t mpi_time;
    uint64_t noise; /* not 0: seeds a random addition to each of a rank's values */

    bool snapshot;                      /* its ranks are still running */
    void (*edit)(Record__Node *record); /* may change anything before the record is packed */
};

GBytes *made_up_pack(const struct made_up *wanted);

#endif
