#include "common/config.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <pwd.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/keyfile.h"
#include "common/text.h"

/* Where slurmd keeps the configuration of a configless cluster. */
#define SLURM_CONF_CACHE "/run/slurm/conf/slurm.conf"

enum kind { TEXT, LIST, PATH, LOCATION, NUMBER, CHOICE, AGE };

struct key {
    const char *name;
    enum kind kind;
    size_t offset;
    const char *preset;
    const char *choices; /* for a CHOICE, in the order of the field's enum */
    uint32_t max;        /* NUMBER */
    const char *help;
};

#define AT(field) .offset = offsetof(struct config, field)

static const struct key keys[] = {
    {"Measure", CHOICE, AT(measure), "requested", .choices = "requested, all, none",
     .help = "Which jobs are measured: those with --mpi-volume, all that do not say off, or none."},
    {"Partitions", LIST, AT(partitions),
     .help = "The partitions in which Measure=all applies. Without this key, all."},
    {"ExcludeUsers", LIST, AT(exclude_users), .help = "Users whom Measure=all leaves alone."},
    {"ExcludePrograms", LIST, AT(exclude_programs),
     .help = "Programs that Measure=all leaves alone."},
    {"CollectorHost", LIST, AT(collector_hosts),
     .help = "The hosts of mpiacctd, tried in turn. Without this key, Slurm's controllers."},
    {"CollectorPort", NUMBER, AT(collector_port), "6821", .max = UINT16_MAX,
     .help = "The TCP port of mpiacctd."},
    {"CollectorUser", TEXT, AT(collector_user), "mpiacct",
     .help = "The user that mpiacctd runs as, by name or number, with one uid on all hosts."},
    {"Storage", LOCATION, AT(storage), LOCALSTATEDIR "/lib/mpiacct/mpiacct.db",
     .help = "The collector's SQLite file, on a local disk, or mariadb://USER@HOST:PORT/DATABASE."},
    {"StoragePassFile", PATH, AT(storage_pass_file),
     .help = "A file that holds MariaDB's password, and that only CollectorUser can read."},
    {"MinFreeSpace", NUMBER, AT(min_free_space), "512", .max = 1 << 30,
     .help = "The collector takes no records while the store's disk has fewer MiB free."},
    {"SpoolDir", PATH, AT(spool_dir), "/var/spool/mpiacct",
     .help = "Where a node keeps its records until the collector has them. Local to each node."},
    {"MaxSpoolSize", NUMBER, AT(max_spool_size), "100", .max = 1 << 20,
     .help =
         "The MiB that SpoolDir may hold. Past that, a record that cannot be delivered is lost."},
    {"RunDir", PATH, AT(run_dir), "/run/mpiacct",
     .help = "Where ranks find the plugin. Local to each node."},
    {"MungeSocket", PATH, AT(munge_socket),
     .help = "The socket of munged, if it is not munge's own default."},
    {"SnapshotInterval", NUMBER, AT(snapshot_interval), "60", .max = S_PER_DAY,
     .help = "Seconds between the snapshots of a running step."},
    {"MinSnapshotInterval", NUMBER, AT(min_snapshot_interval), "10", .max = S_PER_DAY,
     .help = "The shortest interval that a job may ask for."},
    {"SummaryField", CHOICE, AT(summary_field), "SystemComment",
     .choices = "SystemComment, AdminComment, none",
     .help = "The field of a job in slurmdbd that gets its summary."},
    {"PrivateData", TEXT, AT(private_data), .choices = "jobs, none",
     .help = "Whether users see only their own jobs. Without this key, Slurm's own setting."},
    {"PurgeRanksAfter", AGE, AT(purge_ranks_after), "never",
     .help = "When a job loses the records of its ranks and nodes: 36hours, 90days, 6months."},
    {"PurgeJobsAfter", AGE, AT(purge_jobs_after), "never",
     .help = "When the job itself goes. It still counts in mpiacct-report."},
    {0},
};

bool config_describe_key(size_t index, struct config_key *about)
{
    const struct key *const key = &keys[index];

    *about = (struct config_key){key->name, key->preset, key->choices, key->help};
    return key->name;
}

static void *field_of(struct config *config, const struct key *key)
{
    return (char *)config + key->offset;
}

static bool set_text(char **field, const char *value)
{
    char *const copy = value ? strdup(value) : NULL;

    if (value && !copy)
        return false;
    free(*field);
    *field = copy;
    return true;
}

static bool set_choice(uint32_t *field, const struct key *key, const char *value,
                       struct error *error)
{
    const char *rest = key->choices;
    char choice[32];

    for (uint32_t i = 0; text_next_item(&rest, choice, sizeof choice); i++)
        if (strcasecmp(choice, value) == 0) {
            *field = i;
            return true;
        }
    return fail(error, "%s cannot be \"%.60s\": use one of %s", key->name, value, key->choices);
}

static bool set_number(uint32_t *field, const struct key *key, const char *value,
                       struct error *error)
{
    uint64_t number;

    if (!text_to_number(value, key->max, &number) || number == 0)
        return fail(error, "%s cannot be \"%.60s\": use a number from 1 to %u", key->name, value,
                    key->max);
    *field = (uint32_t)number;
    return true;
}

/* A list with a bad name holds all the same, since without it Measure=all would reach further. */
static bool set_list(char **field, const struct key *key, const char *value, struct error *error)
{
    if (!set_text(field, value))
        return fail(error, "out of memory");
    for (char *gap = *field; (gap = strpbrk(gap, " \t;"));)
        *gap = ',';
    return !strpbrk(value, "/*?[") ||
           fail(error, "%s cannot be \"%.60s\": use plain names, with no directory or pattern",
                key->name, value);
}

/* As in slurmdbd.conf, a bare number is of months. The units err on the long side. */
static bool set_age(uint32_t *hours, const struct key *key, const char *value, struct error *error)
{
    enum { LONGEST = 9999 };
    static const struct {
        const char *name;
        uint32_t hours;
    } units[] = {
        {"months", 31 * 24}, {"hours", 1}, {"days", 24}, {"weeks", 7 * 24}, {"years", 366 * 24}};
    char *unit;
    const unsigned long count = strtoul(value, &unit, 10);

    *hours = 0;
    if (strcasecmp(value, "never") == 0 || strcasecmp(value, "none") == 0)
        return true;
    unit += strspn(unit, " \t");
    /* A lone m could be minutes. */
    for (size_t i = 0; count > 0 && count <= LONGEST && i < sizeof units / sizeof *units; i++)
        if (strncasecmp(unit, units[i].name, strlen(unit)) == 0 && strcasecmp(unit, "m") != 0) {
            *hours = (uint32_t)count * units[i].hours;
            return true;
        }
    return fail(error,
                "%s cannot be \"%.60s\": use never, or 1 to %d hours, days, weeks, months or "
                "years, as in 90days",
                key->name, value, LONGEST);
}

bool config_is_mariadb(const char *location)
{
    return strncmp(location, MARIADB_SCHEME, strlen(MARIADB_SCHEME)) == 0;
}

/* The value may hold a password, so no message repeats it. */
static bool check_location(const struct key *key, const char *value, struct error *error)
{
    if (!config_is_mariadb(value))
        return *value == '/' ||
               fail(error, "%s must be an absolute path, or begin with " MARIADB_SCHEME, key->name);
    const char *const user = value + strlen(MARIADB_SCHEME);
    return !strchr(user, '@') || user[strcspn(user, ":@")] == '@' ||
           fail(error,
                "%s must hold no password, since users can read this file: change the "
                "password, and put it in a StoragePassFile",
                key->name);
}

/* An empty value means the default, as in slurm.conf. */
static bool set(struct config *config, const struct key *key, const char *value,
                struct error *error)
{
    if (!*value)
        value = key->preset;
    if (!value)
        return set_text(field_of(config, key), NULL);
    if (key->kind == CHOICE)
        return set_choice(field_of(config, key), key, value, error);
    if (key->kind == AGE)
        return set_age(field_of(config, key), key, value, error);
    if (key->kind == NUMBER)
        return set_number(field_of(config, key), key, value, error);
    if (key->kind == LIST)
        return set_list(field_of(config, key), key, value, error);
    if (key->choices && !set_choice(&(uint32_t){0}, key, value, error))
        return false;
    if (key->kind == PATH && *value != '/')
        return fail(error, "%s cannot be \"%.60s\": use an absolute path", key->name, value);
    if (key->kind == LOCATION && !check_location(key, value, error))
        return false;
    return set_text(field_of(config, key), value) || fail(error, "out of memory");
}

static bool visit_own(void *config, const char *name, const char *value, struct error *error)
{
    for (const struct key *key = keys; key->name; key++)
        if (strcasecmp(key->name, name) == 0)
            return set(config, key, value, error);

    error_set(error, "unknown key \"%.60s\": the keys are %s", name, keys[0].name);
    for (const struct key *key = keys + 1; key->name; key++)
        error_set(error, "%s, %s", error->text, key->name);
    return false;
}

static const char *slurm_conf_path(void)
{
    const char *const path = getenv("SLURM_CONF");

    if (path && *path)
        return path;
    if (access(SLURM_CONF_FILE, F_OK) != 0 && access(SLURM_CONF_CACHE, F_OK) == 0)
        return SLURM_CONF_CACHE;
    return SLURM_CONF_FILE;
}

/* A configless cluster's hosts get a copy of slurm.conf, but of no file of ours. */
static bool is_fetched(const char *slurm_conf)
{
    return strstr(slurm_conf, "/conf-cache/") || strcmp(slurm_conf, SLURM_CONF_CACHE) == 0;
}

static void name_beside(const char *slurm_conf, char path[PATH_MAX])
{
    const char *const slash = strrchr(slurm_conf, '/');

    snprintf(path, PATH_MAX, "%.*smpiacct.conf", slash ? (int)(slash + 1 - slurm_conf) : 0,
             slurm_conf);
}

static bool add_pass_file(struct config *config, struct error *error)
{
    char *whole;

    if (!config->storage_pass_file || !config_is_mariadb(config->storage))
        return true;
    if (asprintf(&whole, "%s%cpassfile=%s", config->storage,
                 strchr(config->storage, '?') ? '&' : '?', config->storage_pass_file) < 0)
        return fail(error, "out of memory");
    free(config->storage);
    config->storage = whole;
    return true;
}

bool config_load(struct config *config, const char *path, struct error *error)
{
    char beside_slurm[PATH_MAX];

    *config = (struct config){0};
    for (const struct key *key = keys; key->name; key++)
        if (!set(config, key, "", error))
            return false;

    if (!set_text(&config->slurm_conf, slurm_conf_path()))
        return fail(error, "out of memory");
    if (!path)
        path = getenv("MPIACCT_CONF");
    const bool named = path && *path;
    if (!named) {
        name_beside(config->slurm_conf, beside_slurm);
        if (is_fetched(config->slurm_conf) && access(beside_slurm, F_OK) != 0)
            name_beside(SLURM_CONF_FILE, beside_slurm);
        path = beside_slurm;
    }
    if (!set_text(&config->path, path))
        return fail(error, "out of memory");
    if (!named && access(path, F_OK) != 0 && errno == ENOENT)
        return true;
    const bool ok = keyfile_read(path, visit_own, config, error);
    return add_pass_file(config, error) && ok;
}

/* SlurmctldHost is NAME or NAME(ADDRESS), once for each controller. */
static void add_controller(struct config *config, const char *value)
{
    const char *const bracket = strchr(value, '(');
    const char *const host = bracket ? bracket + 1 : value;
    const char *const earlier = config->controller_hosts;
    char *hosts;

    if (asprintf(&hosts, "%s%s%.*s", earlier ? earlier : "", earlier ? "," : "",
                 (int)strcspn(host, ")"), host) < 0)
        return;
    free(config->controller_hosts);
    config->controller_hosts = hosts;
}

static bool visit_slurm(void *context, const char *name, const char *value, struct error *error)
{
    struct config *const config = context;

    (void)error;
    if (strcasecmp(name, "SlurmctldHost") == 0 || strcasecmp(name, "ControlMachine") == 0)
        add_controller(config, value);
    else if (strcasecmp(name, "ClusterName") == 0)
        set_text(&config->cluster_name, value);
    else if (strcasecmp(name, "SlurmUser") == 0)
        set_text(&config->slurm_user, value);
    else if (strcasecmp(name, "PrivateData") == 0)
        set_text(&config->slurm_private_data, value);
    else if (strcasecmp(name, "AccountingStorageType") == 0)
        config->uses_slurmdbd = strcasestr(value, "slurmdbd") != NULL;
    return true;
}

void config_add_slurm(struct config *config)
{
    struct error ignored; /* a fault in slurm.conf is Slurm's to report */

    if (config->slurm_conf && keyfile_read(config->slurm_conf, visit_slurm, config, &ignored) &&
        !config->slurm_private_data)
        set_text(&config->slurm_private_data, "none");
    for (char *c = config->cluster_name; c && *c; c++)
        *c = (char)tolower((unsigned char)*c); /* as Slurm does */
    if (!config->collector_hosts)
        set_text(&config->collector_hosts,
                 config->controller_hosts ? config->controller_hosts : "localhost");
}

bool config_find_user(const char *name, uid_t *uid)
{
    struct passwd entry;
    struct passwd *found = NULL;
    char buffer[4096];
    uint64_t number;

    if (!name)
        return false;
    if (text_to_number(name, UINT32_MAX - 1, &number)) {
        *uid = (uid_t)number;
        return true;
    }
    getpwnam_r(name, &entry, buffer, sizeof buffer, &found);
    if (found)
        *uid = found->pw_uid;
    return found;
}

static bool is_user(const char *name, uid_t uid)
{
    uid_t named;

    return config_find_user(name, &named) && named == uid;
}

bool config_is_slurm_admin(const struct config *config, uid_t uid)
{
    return uid == 0 || is_user(config->slurm_user, uid);
}

bool config_is_collector(const struct config *config, uid_t uid)
{
    return config_is_slurm_admin(config, uid) || is_user(config->collector_user, uid);
}

void config_clear(struct config *config)
{
    for (const struct key *key = keys; key->name; key++)
        if (key->kind != NUMBER && key->kind != CHOICE && key->kind != AGE)
            free(*(char **)field_of(config, key));
    free(config->path);
    free(config->slurm_conf);
    free(config->cluster_name);
    free(config->slurm_user);
    free(config->slurm_private_data);
    free(config->controller_hosts);
    *config = (struct config){0};
}
