/* What one job adds to the site-wide reports. */
#ifndef MPIACCT_REPORT_ENTRY_H
#define MPIACCT_REPORT_ENTRY_H

#include "accounting/report/keys.h"
#include "accounting/report/parts.h"

struct entry {
    struct labels labels; /* the keys from KEYS_OF_ENTRY on are NULL */
    struct span life;     /* at least a second */
    struct sum sum;
    GBytes *parts[PARTS_NONE]; /* packed, or NULL */
};

/* Without its records, the entry has no parts and no cause. A job that runs has done so until now.
 * user is its name where Slurm has not told that. */
struct entry *entry_create(const Query__Job *job, const struct totals *totals, const char *user,
                           int64_t now);
void entry_destroy(struct entry *entry);

/* What Slurm gave a job. */
struct allocation {
    char *node_list; /* or NULL */
    int64_t cpus;
};

/* Returns each of a job's records in turn, step by step, and then NULL. */
typedef const Record__Node *record_source(void *context);

/* These add what only the job's records tell: its cause alone, or its parts too. */
void entry_add_cause(struct entry *entry, const struct totals *totals, record_source *next,
                     void *context);
void entry_add_parts(struct entry *entry, const struct totals *totals,
                     const struct allocation *allocation, record_source *next, void *context);

/* These leave out the parts. entry_unpack returns NULL if the bytes are corrupt. */
GBytes *entry_pack(const struct entry *entry);
struct entry *entry_unpack(const void *packed, size_t size);

#endif
