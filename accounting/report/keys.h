/* What site-wide reports can be grouped by. Every value is a text, and "" if it is not known. */
#ifndef MPIACCT_REPORT_KEYS_H
#define MPIACCT_REPORT_KEYS_H

#include <stdint.h>

/* Where a key's value comes from. The store keeps its sums three times over, for the first three
 * of these, and each has the keys of those before it. */
enum origin {
    FROM_SITE,
    FROM_OWNER,
    FROM_KIND,
    FROM_JOB, /* only a job's own entry has it */
    FROM_NODE,
    FROM_CALL,
    FROM_PERIOD,
};

/* X(identifier, word for by=, column, origin). An entry lists those up to FROM_JOB by position. */
#define KEYS(X)                                       \
    X(CLUSTER, "cluster", "cluster", SITE)            \
    X(USER, "user", "user_name", OWNER)               \
    X(ACCOUNT, "account", "account", OWNER)           \
    X(COVERAGE, "coverage", "coverage", OWNER)        \
    X(PARTITION, "partition", "partition_name", KIND) \
    X(QOS, "qos", "qos", KIND)                        \
    X(PROGRAM, "program", "program", KIND)            \
    X(LIBRARY, "library", "library", KIND)            \
    X(JOB_SIZE, "size", "job_size", KIND)             \
    X(CAUSE, "cause", "cause", KIND)                  \
    X(JOB, "job", NULL, JOB)                          \
    X(JOB_NAME, "jobname", NULL, JOB)                 \
    X(JOB_START, "jobstart", NULL, JOB)               \
    X(NODE, "node", NULL, NODE)                       \
    X(FUNCTION, "function", NULL, CALL)               \
    X(MESSAGE_SIZE, "messagesize", NULL, CALL)        \
    X(DAY, "day", NULL, PERIOD)                       \
    X(MONTH, "month", NULL, PERIOD)

enum key {
#define X(id, ...) KEY_##id,
    KEYS(X)
#undef X
        KEY_COUNT,
    KEYS_OF_ENTRY = KEY_NODE
};

struct key_info {
    const char *word;
    const char *column; /* or NULL */
    enum origin origin;
};

extern const struct key_info key_info[KEY_COUNT];

/* In any letter case. Returns KEY_COUNT if there is none. */
enum key key_find(const char *word);

/* The values of KEY_COVERAGE: how much of a job that has records was measured. */
#define COVERAGE_WHOLE "measured"
#define COVERAGE_PARTIAL "partial"
#define COVERAGE_UNCOUNTED "uncounted"
#define COVERAGE_NO_MPI "no MPI"

/* Whose something is, and all its keys. */
struct labels {
    uint32_t uid;
    const char *key[KEY_COUNT];
};

#endif
