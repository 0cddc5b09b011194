/* Node records with chosen numbers. */
#ifndef MPIACCT_TESTS_MADE_UP_H
#define MPIACCT_TESTS_MADE_UP_H

#include <glib.h>

#include "common/record.h"

/* Zero means the usual for what has no use for it: one node called n1, run 0 of these ranks. */
struct made_up {
    uint32_t format;
    uint64_t id;
    uint32_t sequence;
    uint32_t job;
    uint32_t restart;
    uint32_t step;
    uint32_t uid;
    const char *node;
    uint32_t nodes;
    uint64_t start; /* seconds; the step takes one more */
    uint32_t refused;

    uint32_t plain_tasks; /* numbered after the ranks */
    uint32_t ranks;
    uint32_t first_rank;
    uint32_t stride;
    uint64_t run;
    uint32_t run_size;
    const char *program;
    bool sampled;
    bool detail;

    /* For each rank. It also has 1 s of user time and 1 s of system time. */
    uint64_t sent; /* in two calls of MPI_Send; it receives as much in one of MPI_Recv */
    uint64_t memory;
    uint64_t window; /* seconds */
    uint64_t mpi_time;
    uint64_t noise; /* not 0: seeds a random addition to each of a rank's values */
};

GBytes *made_up_pack(const struct made_up *wanted);

#endif
