/* mpiacct.conf, and the few things that we take from slurm.conf. */
#ifndef MPIACCT_COMMON_CONFIG_H
#define MPIACCT_COMMON_CONFIG_H

#include <stdint.h>
#include <sys/types.h>

#include "common/error.h"

#define MARIADB_SCHEME "mariadb://"

enum measure { MEASURE_REQUESTED, MEASURE_ALL, MEASURE_NONE };
enum summary_field { SUMMARY_SYSTEM_COMMENT, SUMMARY_ADMIN_COMMENT, SUMMARY_NONE };

/* Lists are comma-separated: see text.h. A text with no value and no default is NULL. */
struct config {
    uint32_t measure; /* enum measure */
    char *partitions;
    char *exclude_users;
    char *exclude_programs;
    char *collector_hosts;
    uint32_t collector_port;
    char *collector_user;
    char *storage; /* for store_create: an address includes storage_pass_file */
    char *storage_pass_file;
    uint32_t min_free_space; /* MiB */
    char *spool_dir;
    uint32_t max_spool_size; /* MiB */
    char *run_dir;
    char *munge_socket;
    uint32_t snapshot_interval; /* seconds */
    uint32_t min_snapshot_interval;
    uint32_t summary_field; /* enum summary_field */
    char *private_data;
    uint32_t purge_ranks_after; /* hours, or 0 for never */
    uint32_t purge_jobs_after;

    /* Found by config_load, so that a thread can use it while another changes the environment. */
    char *slurm_conf;
    char *path; /* of mpiacct.conf, even if that is missing */

    /* Set by config_add_slurm. */
    char *cluster_name;
    char *slurm_user;
    char *slurm_private_data; /* "none" if slurm.conf has no such key, NULL if it is unreadable */
    char *controller_hosts;
    bool uses_slurmdbd;
};

/* Reads path, or if that is NULL $MPIACCT_CONF, or else mpiacct.conf beside slurm.conf; only the
 * last may be missing. On failure config still holds the defaults and every good line, unless
 * memory ran out. Call config_clear afterwards in either case. */
bool config_load(struct config *config, const char *path, struct error *error);

/* Adds what slurm.conf says, as far as it can be read, and makes the controllers the default for
 * collector_hosts. It is apart from config_load because slurm.conf can be large. */
void config_add_slurm(struct config *config);

/* Whether a store's location is an address, and not a file. */
bool config_is_mariadb(const char *location);

/* Sets *uid if name, which may be NULL, is a number or a user of this host. */
bool config_find_user(const char *name, uid_t *uid);

/* Whether uid is root or SlurmUser. Call config_add_slurm first. */
bool config_is_slurm_admin(const struct config *config, uid_t uid);

/* Whether uid may speak for the collector: CollectorUser, root or SlurmUser. */
bool config_is_collector(const struct config *config, uid_t uid);

/* For the man page. preset and choices may be NULL. */
struct config_key {
    const char *name;
    const char *preset;
    const char *choices;
    const char *help;
};

/* Count index up from 0 until this returns false. */
bool config_describe_key(size_t index, struct config_key *about);

void config_clear(struct config *config);

#endif
