/* A node's records, one a file, until the collector has said that it has stored them. */
#ifndef MPIACCT_NODE_SPOOL_H
#define MPIACCT_NODE_SPOOL_H

#include <limits.h>
#include <time.h>

#include "common/config.h"
#include "common/record.h"

struct spool;

struct spool_name {
    char text[NAME_MAX + 1];
};

struct spool_state {
    unsigned waiting;
    time_t oldest;      /* when the oldest of those was written, or 0 */
    unsigned set_aside; /* corrupt files, named *.bad */
    uint64_t bytes;     /* what counts against MaxSpoolSize */
    uint64_t dropped;   /* see rundir_losses */
};

/* A SpoolDir that is not there yet is empty. */
bool spool_is_empty(const struct config *config);
bool spool_inspect(const struct config *config, struct spool_state *state, struct error *error);

/* Makes SpoolDir if need be. config must outlive the spool. */
struct spool *spool_create(const struct config *config, struct error *error);
void spool_destroy(struct spool *spool);

/* Writes a packed record, unless that would pass MaxSpoolSize. */
bool spool_put(struct spool *spool, const Record__Node *step, const ProtobufCBinaryData *packed,
               struct spool_name *name, struct error *error);

/* Makes a record outlast the node's crash. One that is delivered at once can do without. */
void spool_sync(const struct spool *spool, const char *name);

/* Lines up the records that wait, oldest first, for spool_next to name until it returns NULL.
 * Call it once. */
bool spool_line_up(struct spool *spool, struct error *error);
const char *spool_next(struct spool *spool);

enum spool_reading {
    SPOOL_READ,
    SPOOL_GONE, /* another process has delivered it */
    SPOOL_CORRUPT,
    SPOOL_FAILED, /* through no fault of the file */
};

/* Free packed->data whatever the result. */
enum spool_reading spool_read(const struct spool *spool, const char *name,
                              ProtobufCBinaryData *packed, struct error *error);

void spool_remove(const struct spool *spool, const char *name);

/* Sends a record to the end of the line. */
void spool_postpone(const struct spool *spool, const char *name);

/* Renames the file to NAME.bad. */
bool spool_set_aside(const struct spool *spool, const char *name);

#endif
