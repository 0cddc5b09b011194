/* Finds a job's symptoms in its records, which it reads once and does not keep. If they come step
 * by step, its memory grows with the nodes of a run, and not with ranks or steps. */
#ifndef MPIACCT_REPORT_EXAM_H
#define MPIACCT_REPORT_EXAM_H

#include "accounting/report/verdict.h"

/* Ranks are compared only within a run, so the culprits are of the main run: the one with the most
 * rank time. A text is NULL if there is no such thing, and is the job's own, unescaped. */
struct exam_result {
    struct symptoms symptoms;
    uint64_t main_run;
    const char *slow_node;
    const char *crowd_node; /* that of the ranks with the fewest CPUs between them */
    const char *crowd_list; /* those CPUs */
    unsigned crowd_ranks;
    unsigned crowd_cpus;
};

/* Told of each node of each whole run that had several. waited is the core time, in microseconds,
 * that the others lost to it, and is 0 unless it was clearly the last. */
typedef void exam_visitor(const char *node, uint64_t waited, void *context);

struct exam;

/* visit may be NULL. */
struct exam *exam_create(exam_visitor *visit, void *context);
void exam_destroy(struct exam *exam);

void exam_add(struct exam *exam, const Record__Node *record);

/* totals are those of the records. The texts are valid as long as the exam. */
struct exam_result exam_finish(struct exam *exam, const struct totals *totals);

#endif
