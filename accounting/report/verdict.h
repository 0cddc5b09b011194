/* The most likely reason why a job loses time, as a pure function of a few figures. */
#ifndef MPIACCT_REPORT_VERDICT_H
#define MPIACCT_REPORT_VERDICT_H

#include "accounting/model/totals.h"

/* A share is a part of the ranks' time, from 0 to 1. What is not known is 0. */
struct symptoms {
    bool measured;        /* it has ranks with times */
    double start_up;      /* MPI_Init's share; the others are of the time after it */
    double imbalance;     /* lost while the busiest rank computes: CommEff less ParallelEff */
    double communication; /* lost even by the busiest rank: 1 less CommEff */
    double file_io;       /* in MPI-IO, on the rank that does most of it */
    double collectives;   /* in collectives */
    double mpi;           /* in any MPI call */
    double slow_node;     /* by which all ranks of one node outlast those of every other */
    double crowding;      /* lost by the ranks that have the fewest CPUs between them */
    double message_rate;  /* a second of point-to-point time */
    double message_size;  /* the mean, in bytes */
};

enum cause {
    CAUSE_UNKNOWN,
    CAUSE_START_UP,
    CAUSE_SHARED_CORES,
    CAUSE_NONE,
    CAUSE_SLOW_NODE,
    CAUSE_IMBALANCE,
    CAUSE_FILE_IO,
    CAUSE_COLLECTIVES,
    CAUSE_TINY_MESSAGES,
    CAUSE_POINT_TO_POINT,
    CAUSE_COUNT
};

struct verdict {
    const char *name;
    const char *advice;
};

extern const struct verdict verdicts[CAUSE_COUNT];

/* What a job's totals tell alone. The slow node, crowding and collectives take its records: see
 * exam.h. */
struct symptoms symptoms_of_totals(const struct totals *totals);

enum cause cause_of(const struct symptoms *symptoms);

#endif
