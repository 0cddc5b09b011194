/* All that the records of one job or step say, in the shapes that the pages for people need.
 * Its texts are valid UTF-8 with no control characters. Times are microseconds. */
#ifndef MPIACCT_DIAGNOSIS_PROFILE_H
#define MPIACCT_DIAGNOSIS_PROFILE_H

#include "accounting/cli/diagnosis/matrix.h"
#include "accounting/cli/diagnosis/traffic.h"
#include "accounting/cli/row.h"
#include "accounting/model/jobid.h"
#include "accounting/report/exam.h"

/* Equal texts of one profile have one address. */
struct profile_rank {
    uint64_t run;
    uint32_t number;
    bool running;
    const char *node;
    const char *last_call; /* or NULL */
    uint64_t last_call_time;
    uint64_t window;
    uint64_t mpi_time;
    uint64_t file_time;
};

struct size_class {
    uint64_t calls;
    uint64_t bytes;
};

struct profile {
    struct row row;
    char id[JOB_ID_SIZE];
    GArray *ranks;       /* of all runs, by run, node and number */
    GPtrArray *calls;    /* a Record__Call for each function, the slowest first */
    unsigned node_count; /* those with a rank */
    struct size_class sizes[RECORD_SIZE_CLASSES]; /* of the calls that sent to other ranks */
    struct traffic traffic;
    uint64_t oldest_snapshot; /* since 1970, or 0 */
    bool gpus;
    const char *no_internal; /* why a rank has no counts of internal traffic, or NULL */
    GHashTable *matrices;    /* by the id of each run that has peers */
    struct exam_result examined;

    struct exam *exam;
    GHashTable *functions;
    GHashTable *nodes;
    GStringChunk *texts;
};

/* job and step must outlive the profile. step is NULL for a whole job. */
struct profile *profile_create(const Query__Job *job, const Query__Step *step);
void profile_destroy(struct profile *profile);

void profile_add(struct profile *profile, const Record__Node *record);

/* Sorts and examines what was added. */
void profile_finish(struct profile *profile);

/* The value of a field of -o as a table has it, or "" if it is not known. */
const char *profile_field(const struct profile *profile, const char *name);

static inline const struct profile_rank *profile_rank(const struct profile *profile, size_t index)
{
    return &g_array_index(profile->ranks, struct profile_rank, index);
}

/* The rank's time outside MPI. */
uint64_t profile_useful(const struct profile_rank *rank);

#endif
