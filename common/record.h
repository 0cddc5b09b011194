/* A node's record of a step: see record.proto. */
#ifndef MPIACCT_COMMON_RECORD_H
#define MPIACCT_COMMON_RECORD_H

#include "common/error.h"
#include "common/metrics.h"
#include "common/record.pb-c.h"

/* Raised only for a change that older readers would misread. New optional fields need none. */
#define RECORD_FORMAT 1

#define RECORD_MAX_SIZE (32U << 20)

/* A peer in another run. */
#define PEER_OUTSIDE UINT32_MAX

/* Slurm's ids for the steps that have a name. */
#define STEP_BATCH UINT32_C(0xfffffffb)
#define STEP_INTERACTIVE UINT32_C(0xfffffffa)

/* Parses a record and checks its format and indices. Free it with record_destroy. */
bool record_unpack(const uint8_t *data, size_t size, Record__Node **record, struct error *error);
void record_destroy(Record__Node *record);

static inline bool record_rank_is_running(const Record__Rank *rank)
{
    return rank->has_source && rank->source == RECORD__SOURCE__SNAPSHOT;
}

enum { RECORD_SIZE_CLASSES = 65 };

/* The fewest bytes in a class below RECORD_SIZE_CLASSES. The next class begins at twice that. */
static inline uint64_t record_least_size(uint32_t size_class)
{
    return size_class > 0 ? UINT64_C(1) << (size_class - 1) : 0;
}

struct metrics record_get_metrics(const Record__Values *values);

/* Makes values refer to metrics, which must outlive it. */
void record_set_metrics(Record__Values *values, struct metrics *metrics);

/* Adds part's counters to those of total, which keeps its function and size class. */
void record_fold_call(Record__Call *total, const Record__Call *part);
void record_fold_region(Record__Region *total, const Record__Region *part);

#endif
