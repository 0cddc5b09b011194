/* The rows of one report, as they came from the store. */
#ifndef MPIACCT_REPORT_RESULT_H
#define MPIACCT_REPORT_RESULT_H

#include "accounting/cli/fields.h"
#include "accounting/cli/report/question.h"
#include "accounting/report/verdict.h"

/* Core-seconds, by how much of them was measured. */
enum portion {
    PORTION_SLURM, /* all that Slurm allocated */
    PORTION_MEASURED,
    PORTION_PARTIAL, /* a part of the one before */
    PORTION_UNCOUNTED,
    PORTION_NO_MPI,
    PORTION_UNRECORDED,
    PORTION_COUNT
};

struct line {
    const struct result *result;
    struct labels labels; /* NULL for a key that the result lacks */
    struct sum sum;
    wide lost[CAUSE_COUNT];
    wide portions[PORTION_COUNT];
};

struct result {
    const struct question *question;
    struct key_list keys;
    enum key folded; /* KEY_CAUSE or KEY_COVERAGE, within each line; or KEY_COUNT */
    GPtrArray *lines;
    struct line total; /* before any line was dropped */
    Query__Scope *scope;
    GPtrArray *gauges; /* Query__Gauge, in the first of those fetched together */

    GHashTable *index;
    GStringChunk *texts;
    GPtrArray *pages; /* shared with those that were fetched along with it */
};

/* What to ask for, beside the question's period and filters. */
struct result_order {
    struct key_list keys;
    enum key folded;
    uint64_t top_jobs; /* for the one table that may list jobs */
    bool health;
};

/* Asks for all at once, so that the store reads each job and sum once. Returns a list that owns a
 * result for each, or NULL. question must outlive them. */
GPtrArray *results_fetch(const struct question *question, const struct result_order *orders,
                         size_t count, struct error *error);

/* Adds the line if it is new. */
struct line *result_line(struct result *result, const struct labels *labels);

/* Keeps the count lines that have the greatest values of the field. Then it puts together those
 * that share the first key, with days and sizes in their own order. */
void result_rank(struct result *result, const struct field *field, uint64_t count, bool by_keys);

/* As "demo, 2027-01-01T00:00:00 to 2027-01-02T00:00:00". Free it with g_free. */
char *result_describe_scope(const struct result *result, const char *time_format);

/* A sentence for each thing that its reader should know of what it covers. */
GPtrArray *result_caveats(const struct result *result);

#endif
