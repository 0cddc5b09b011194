/* The collector's settings, from mpiacct.conf and slurm.conf. */
#ifndef MPIACCT_COLLECTOR_SETTINGS_H
#define MPIACCT_COLLECTOR_SETTINGS_H

#include "common/config.h"

/* Call config_clear afterwards in either case. */
bool settings_load(struct config *config, struct error *error);

/* Reads the files again, and logs the outcome. Settings that need a restart stay as in old. Returns
 * NULL if the file is bad. */
struct config *settings_reload(const struct config *old);

/* For what settings_reload has returned. */
void settings_destroy(void *config);

#endif
