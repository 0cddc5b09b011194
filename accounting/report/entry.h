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

/* Adds what only the job's records tell. next returns each in turn, step by step, and then NULL. */
void entry_add_records(struct entry *entry, const Query__Job *job, const struct totals *totals,
                       const Record__Node *(*next)(void *context), void *context);

/* These leave out the parts. entry_unpack returns NULL if the bytes are corrupt. */
GBytes *entry_pack(const struct entry *entry);
struct entry *entry_unpack(const void *packed, size_t size);

#endif
