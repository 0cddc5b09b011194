/* The things that are checked, in the order of check.c. Each reports at least one finding. */
#ifndef MPIACCT_CHECK_SUBJECTS_H
#define MPIACCT_CHECK_SUBJECTS_H

#include <glib.h>

#include "common/config.h"

/* What earlier subjects have learnt for later ones. */
struct host {
    struct config config;
    char *plugstack;      /* the path of plugstack.conf, or NULL without a slurm.conf */
    char *slurm_version;  /* of this host's commands, or NULL if it has none */
    char *slurmd_version; /* NULL if none runs here */
    char *plugin;         /* as plugstack.conf has it, or NULL */
    bool munge_works;
    bool is_collector;
};

void check_settings(struct host *host);
void check_slurm(struct host *host);
void check_plugstack(struct host *host);
void check_plugin(struct host *host);
void check_backends(struct host *host);
void check_munge(struct host *host);
void check_collector(struct host *host);
void check_slurmdbd(struct host *host);
void check_store(struct host *host);
void check_spool(struct host *host);

#endif
