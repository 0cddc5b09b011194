/* Files written like slurm.conf: Key=Value pairs, # comments, quotes, continued lines, Include. */
#ifndef MPIACCT_COMMON_KEYFILE_H
#define MPIACCT_COMMON_KEYFILE_H

#include "common/error.h"

/* Takes one pair, or returns false with the reason. */
typedef bool keyfile_visitor(void *context, const char *key, const char *value,
                             struct error *error);

/* Visits each pair in order. A bad line does not stop the others from being read: the result is
 * then false, and error names the first one by file and line. */
bool keyfile_read(const char *path, keyfile_visitor *visit, void *context, struct error *error);

#endif
