#include "accounting/slurm/dbd.h"

#include <errno.h>
#include <inttypes.h>
#include <pwd.h>
#include <slurm/slurm_errno.h>
#include <stdio.h>
#include <string.h>

#include "accounting/slurm/convert.h"

struct dbd {
    void *connection;
    const char *cluster;
    GPtrArray *lists;  /* Slurm's, which the rows point into */
    GPtrArray *arrays; /* of rows */
    void *qos_list;
};

static void destroy_list(void *list)
{
    slurm_list_destroy(list);
}

/* Ties a list, which may be NULL, to the life of dbd. */
static void *keep(struct dbd *dbd, void *list)
{
    if (list)
        g_ptr_array_add(dbd->lists, list);
    return list;
}

static void *list_of(struct dbd *dbd, char *item)
{
    void *const list = keep(dbd, slurm_list_create(g_free));

    if (item)
        slurm_list_append(list, item);
    return list;
}

static bool refused(const char *what, struct error *error)
{
    return fail(error, "cannot %s slurmdbd: %s", what, slurm_strerror(errno));
}

struct dbd *dbd_create(const char *cluster, struct error *error)
{
    struct dbd *const dbd = g_new0(struct dbd, 1);

    dbd->cluster = cluster;
    dbd->lists = g_ptr_array_new_with_free_func(destroy_list);
    dbd->arrays = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    errno = 0;
    dbd->connection = slurmdb_connection_get(NULL);
    if (dbd->connection && errno == 0)
        return dbd;
    refused("reach", error);
    dbd_destroy(dbd);
    return NULL;
}

void dbd_destroy(struct dbd *dbd)
{
    if (!dbd)
        return;
    g_ptr_array_unref(dbd->arrays);
    g_ptr_array_unref(dbd->lists);
    if (dbd->connection)
        slurmdb_connection_close(&dbd->connection);
    g_free(dbd);
}

static slurmdb_job_cond_t condition_for(struct dbd *dbd, uint32_t flags)
{
    return (slurmdb_job_cond_t){
        .cluster_list = list_of(dbd, g_strdup(dbd->cluster)),
        .step_list = list_of(dbd, NULL),
        .db_flags = SLURMDB_JOB_FLAG_NOTSET,
        .flags = flags | JOBCOND_FLAG_DUP | JOBCOND_FLAG_NO_TRUNC | JOBCOND_FLAG_NO_WHOLE_HETJOB |
                 JOBCOND_FLAG_NO_DEFAULT_USAGE,
    };
}

/* The raw id of an array's last task also selects all the others, so a task goes by its index. */
static void select_job(slurmdb_job_cond_t *condition, uint32_t raw_id, uint32_t array_id,
                       uint32_t array_task)
{
    const slurm_selected_step_t selected = {
        .array_task_id = array_id ? array_task : NO_VAL,
        .het_job_offset = NO_VAL,
        .step_id = {.job_id = array_id ? array_id : raw_id,
                    .step_het_comp = NO_VAL,
                    .step_id = NO_VAL},
    };

    slurm_list_append(condition->step_list, g_memdup2(&selected, sizeof selected));
}

static char *qos_name(const struct dbd *dbd, uint32_t id)
{
    const slurmdb_qos_rec_t *qos;
    char *name = NULL;

    FOR_EACH (qos, dbd->qos_list) {
        if (qos->id == id)
            name = qos->name;
    }
    return name;
}

static void clear_row(void *row)
{
    g_free(((struct slurm_job *)row)->steps);
}

static int compare_rows(const void *left, const void *right)
{
    const struct slurm_job *const a = left;
    const struct slurm_job *const b = right;

    if (a->raw_id != b->raw_id)
        return a->raw_id < b->raw_id ? -1 : 1;
    return (a->details.submit_time > b->details.submit_time) -
           (a->details.submit_time < b->details.submit_time);
}

static const GArray *get_rows(struct dbd *dbd, slurmdb_job_cond_t *condition, struct error *error)
{
    void *const jobs = keep(dbd, slurmdb_jobs_get(dbd->connection, condition));
    const slurmdb_job_rec_t *job;

    if (!jobs) {
        refused("get jobs from", error);
        return NULL;
    }
    GArray *const rows = g_array_new(false, false, sizeof(struct slurm_job));
    g_array_set_clear_func(rows, clear_row);
    g_ptr_array_add(dbd->arrays, rows);
    FOR_EACH (job, jobs) {
        const struct slurm_job row = convert_job(job, qos_name(dbd, job->qosid));
        g_array_append_val(rows, row);
    }
    g_array_sort(rows, compare_rows);
    return rows;
}

const GArray *dbd_get_jobs(struct dbd *dbd, const struct followed_job *jobs, size_t count,
                           struct error *error)
{
    slurmdb_qos_cond_t all_qos = {0};
    slurmdb_job_cond_t condition = condition_for(dbd, 0);

    dbd->qos_list = keep(dbd, slurmdb_qos_get(dbd->connection, &all_qos));
    if (!dbd->qos_list) {
        refused("get the QOS names from", error);
        return NULL;
    }
    /* Only the steps that began before this time come with a job. */
    condition.usage_end = UINT32_MAX;
    for (size_t i = 0; i < count; i++)
        select_job(&condition, jobs[i].raw_id, 0, 0);
    return get_rows(dbd, &condition, error);
}

const GArray *dbd_get_ended(struct dbd *dbd, const struct followed_job *jobs, size_t count,
                            struct error *error)
{
    slurmdb_job_cond_t condition = condition_for(dbd, JOBCOND_FLAG_NO_STEP);

    condition.state_list = list_of(dbd, NULL);
    for (const uint32_t *state = ended_states; *state; state++)
        slurm_list_append(condition.state_list, g_strdup_printf("%" PRIu32, *state));
    for (size_t i = 0; i < count; i++)
        select_job(&condition, jobs[i].raw_id, jobs[i].array_id, jobs[i].array_task);
    return get_rows(dbd, &condition, error);
}

bool dbd_set_comment(struct dbd *dbd, const struct slurm_job *row, enum summary_field field,
                     const char *text, struct error *error)
{
    const Query__Details *const details = &row->details;
    slurmdb_job_cond_t condition = condition_for(dbd, JOBCOND_FLAG_NO_STEP);
    slurmdb_job_rec_t change = {.derived_ec = NO_VAL};

    /* No condition takes a submit time, but an id, a state and an end pick one row as well. */
    select_job(&condition, row->raw_id, details->has_array_id ? (uint32_t)details->array_id : 0,
               (uint32_t)details->array_task);
    condition.state_list = list_of(dbd, g_strdup_printf("%" PRIu32, row->state));
    condition.usage_start = condition.usage_end = details->end_time;
    *(field == SUMMARY_ADMIN_COMMENT ? &change.admin_comment : &change.system_comment) =
        (char *)text;

    void *const changed = keep(dbd, slurmdb_job_modify(dbd->connection, &condition, &change));
    const int count = changed ? slurm_list_count(changed) : 0;
    if (slurmdb_connection_commit(dbd->connection, count == 1) != SLURM_SUCCESS)
        return refused("commit a summary to", error);
    return count == 1 ||
           fail(error, "job %" PRIu32 " gets no summary: slurmdbd finds %d rows for it",
                row->raw_id, count);
}

static void take_user(const slurmdb_user_rec_t *user, struct rights *rights)
{
    const slurmdb_coord_rec_t *account;

    rights->is_operator = user->admin_level >= SLURMDB_ADMIN_OPERATOR;
    /* The list has the sub-accounts too. A name that is cut short could be another account's. */
    FOR_EACH (account, user->coord_accts) {
        if (strlen(rights->accounts) + strlen(account->name) + 1 < sizeof rights->accounts) {
            g_strlcat(rights->accounts, account->name, sizeof rights->accounts);
            g_strlcat(rights->accounts, ",", sizeof rights->accounts);
        }
    }
}

static bool get_user(struct dbd *dbd, const char *name, struct rights *rights, struct error *error)
{
    slurmdb_assoc_cond_t named = {.user_list = list_of(dbd, g_strdup(name))};
    slurmdb_user_cond_t condition = {.assoc_cond = &named, .with_coords = 1};
    void *const users = keep(dbd, slurmdb_users_get(dbd->connection, &condition));
    const slurmdb_user_rec_t *user;

    if (!users)
        return refused("get a user from", error);
    FOR_EACH (user, users) {
        if (g_ascii_strcasecmp(user->name, name) == 0)
            take_user(user, rights);
    }
    return true;
}

bool dbd_get_rights(struct dbd *dbd, struct rights *rights, struct error *error)
{
    const struct passwd *const user = getpwuid(rights->uid);

    rights->known = !user || get_user(dbd, user->pw_name, rights, error);
    return rights->known;
}

#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(26, 5, 0)
/* slurmdbd no longer tells: the PrivateData that sacctmgr lists as its own is that of slurm.conf.
 * And slurmdb_config_get ends its caller, for a symbol that libslurm does not export. */
bool dbd_get_privacy(struct dbd *dbd G_GNUC_UNUSED, struct rights *rights,
                     struct error *error G_GNUC_UNUSED)
{
    rights->private_jobs = true;
    return true;
}
#else
bool dbd_get_privacy(struct dbd *dbd, struct rights *rights, struct error *error)
{
    void *const settings = keep(dbd, slurmdb_config_get(dbd->connection));
    g_autofree char *text = NULL;
    size_t size;
    FILE *const stream = settings ? open_memstream(&text, &size) : NULL;

    if (!stream)
        return refused("get the settings of", error);
    /* The headers leave out the type of the list's items. */
    slurm_print_key_pairs(stream, settings, "");
    const bool listed = fclose(stream) == 0;
    rights->private_jobs =
        !listed || !g_regex_match_simple("^PrivateData *=(?!.*jobs)", text, G_REGEX_MULTILINE, 0);
    rights->private_usage =
        listed && g_regex_match_simple("^PrivateData *=.*usage", text, G_REGEX_MULTILINE, 0);
    return true;
}
#endif
