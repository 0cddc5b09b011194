/* Ways to look at this host. */
#ifndef MPIACCT_CHECK_PROBE_H
#define MPIACCT_CHECK_PROBE_H

#include <glib.h>
#include <pwd.h>

#include "common/config.h"

/* Runs a command for a limited time, and returns its trimmed output, or NULL unless it succeeds.
 * Either way, complaint has a line of its standard error, or how it failed without one. */
char *probe_run(const char *const *command, struct error *complaint);
#define PROBE_RUN(complaint, ...) probe_run((const char *const[]){__VA_ARGS__, NULL}, complaint)

/* The value of the line "key = value" in what scontrol has printed, or NULL. text may be NULL. */
char *probe_value(const char *text, const char *key);

/* Whether any user can read the file. If not, this reports a failure. */
bool probe_public(const char *path);

/* Whether a Slurm of this version, such as 23.11.4, is of the release of a SLURM_VERSION_NUMBER.
 * If not, this reports that what is built for that number needs a new build. */
bool probe_release(const char *what, uint32_t number, const char *slurm, const char *version);

/* The directory that a fix may take over: path, unless that is there already and may be shared with
 * other programs, as /tmp is. Then it is a new one inside. */
char *probe_own_directory(const char *path);

/* The entry of CollectorUser, or NULL if this host has none. */
const struct passwd *probe_collector_user(const struct config *config);

#endif
