/* Varied made-up jobs and their node records, like those of a site under default settings. The same
 * arguments always give the same bytes. */
#ifndef MPIACCT_BENCH_SYNTHETIC_H
#define MPIACCT_BENCH_SYNTHETIC_H

#include <glib.h>

#include "common/record.h"

enum { SYNTHETIC_FIRST_UID = 20000, SYNTHETIC_USERS = 500, SYNTHETIC_PROGRAMS = 60 };

/* Any member may be changed before its records are made. */
struct synthetic_job {
    uint32_t id;
    uint32_t uid;
    uint32_t program; /* which decides the library, the calls and how unlike the ranks are */
    uint32_t steps;   /* one after another, each of about step_seconds */
    uint32_t nodes;
    uint32_t ranks_per_node;
    uint32_t step_seconds;
    uint64_t start; /* seconds since 1970 */
    bool snapshot;  /* gives the records that the final ones replace */
    bool detail;    /* each rank has its own calls, regions and peers */
};

/* A small job: on average 4 steps on 2 nodes of 15 ranks. A few users and programs run most. */
struct synthetic_job synthetic_job(uint32_t id, uint64_t start);

/* The number in the name of its first node, as in n00042. The others follow it. */
uint32_t synthetic_first_node(const struct synthetic_job *job);

/* A packed record. step and node count from 0. */
GBytes *synthetic_record(const struct synthetic_job *job, uint32_t step, uint32_t node);

#endif
