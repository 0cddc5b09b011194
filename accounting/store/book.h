/* The books, from which site-wide reports are read.
 *
 * Some time after a job has ended it is booked: what it adds is kept as its entry, and added to the
 * sums of the days and months in which it ran. Any later change makes it unbooked again, and the
 * next booking takes the old entry out. A report reads the sums and corrects them for the unbooked
 * jobs, so it is right whenever it is asked. The sums outlast the jobs. */
#ifndef MPIACCT_STORE_BOOK_H
#define MPIACCT_STORE_BOOK_H

#include <glib.h>

#include "accounting/store/store.h"
#include "common/record.h"

/* The column jobs.stage. */
#define STAGE_UNBOOKED "0"
#define STAGE_BOOKED "1"
#define STAGE_SEALED "2" /* it can change no more, and its records are being purged */
#define STAGE_BARE "3"   /* they are gone */

/* For each UPDATE that changes what a job adds. */
#define UNBOOK "stage = " STAGE_UNBOOKED ", changes = changes + 1"

/* Books up to most of the cluster's jobs that ended before this time, and adds their number to
 * *count. Records are held up only while the sums are written. */
bool store_book(struct store *store, const char *cluster, int64_t before, unsigned most,
                uint64_t *count, struct error *error);

/* What is to go, by the time at which a job ended, and how many jobs that has hit. */
struct purge {
    int64_t records_before;
    int64_t jobs_before;
    bool awaits_slurm; /* a job stays until Slurm has been asked about it as it is */
    uint64_t bared;
    uint64_t deleted;
    bool more;
};

/* Does a short piece of the work, and sets purge->more if some is left. Only booked jobs go. */
bool store_purge(struct store *store, const char *cluster, struct purge *purge,
                 struct error *error);

/* The rest is for use inside the store. */

struct books {
    GTimeZone *zone; /* of its days: the collector's when it first booked a job. NULL on failure */
    int64_t longest; /* the life of any booked job */
    int64_t sealed_until;  /* no job that ended later has lost its records */
    int64_t deleted_until; /* nor its entry */
};

/* Free the zone with g_time_zone_unref. */
struct books books_load(struct store *store, const char *cluster);

/* Takes out a job that is about to be deleted because its records have moved. */
void book_forget(struct store *store, int64_t job);

/* Whether a record comes too late: its job is sealed, or may have been deleted. */
struct job_key;
bool purge_covers(struct store *store, const struct job_key *key, int64_t start, int64_t end);

#endif
