#include "accounting/store/filter.h"

#include <fnmatch.h>
#include <glib.h>
#include <string.h>

enum { MOST_ITEMS = 2000 };

/* slurmdbd's comparisons ignore the letter case. */
static bool has_text(char *const *list, size_t count, const char *text)
{
    for (size_t i = 0; text && i < count; i++)
        if (g_ascii_strcasecmp(list[i], text) == 0)
            return true;
    return count == 0;
}

static bool has_id(const uint32_t *list, size_t count, int64_t id)
{
    for (size_t i = 0; i < count; i++)
        if (list[i] == id)
            return true;
    return count == 0;
}

static bool has_pattern(char *const *list, size_t count, const char *text)
{
    for (size_t i = 0; text && i < count; i++)
        if (fnmatch(list[i], text, 0) == 0)
            return true;
    return count == 0;
}

#define HAS(test, list, value) test(filter->list, filter->n_##list, value)

/* Slurm marks with a star the wckey that a job got by default. */
static const char *bare_wckey(const char *wckey)
{
    return wckey && *wckey == '*' ? wckey + 1 : wckey;
}

static bool was_in_state(const Query__Filter *filter, const struct candidate *job,
                         const char *state)
{
    const bool is_last_state = g_strcmp0(job->state, state) == 0;
    const bool ran = job->start < filter->until && job->end > filter->since;

    if (strcmp(state, "PENDING") == 0)
        return job->eligible < filter->until && job->start > filter->since;
    if (strcmp(state, "RUNNING") == 0)
        return ran;
    if (strcmp(state, "SUSPENDED") == 0)
        return ran && (is_last_state || job->was_suspended);
    return is_last_state && job->end >= filter->since && job->end <= filter->until;
}

static bool is_in_window(const Query__Filter *filter, const struct candidate *job, bool by_id)
{
    for (size_t i = 0; i < filter->n_states; i++)
        if (was_in_state(filter, job, filter->states[i]))
            return true;
    return filter->n_states == 0 && (by_id ? job->submit : job->eligible) < filter->until &&
           job->end >= filter->since;
}

bool filter_takes_job(const Query__Filter *filter, const struct candidate *job, bool by_id)
{
    return HAS(has_id, uids, job->uid) && HAS(has_id, gids, job->gid) &&
           HAS(has_text, clusters, job->cluster) && HAS(has_text, accounts, job->account) &&
           HAS(has_text, partitions, job->partition) && HAS(has_text, qos, job->qos) &&
           HAS(has_text, wckeys, bare_wckey(job->wckey)) && HAS(has_text, names, job->name) &&
           HAS(has_pattern, name_patterns, job->name) && job->start >= filter->first_start &&
           job->start <= filter->last_start && is_in_window(filter, job, by_id);
}

bool filter_takes_step(const Query__Filter *filter, const Query__Details *step)
{
    return step->start_time <= filter->until &&
           (!step->has_end_time || step->end_time >= filter->since);
}

bool filter_takes_cluster(const Query__Filter *filter, const char *cluster)
{
    return HAS(has_text, clusters, cluster);
}

bool filter_takes_program(const Query__Filter *filter, const char *program)
{
    return HAS(has_pattern, programs, program);
}

bool filter_is_reasonable(const Query__Filter *filter)
{
    return filter->n_uids + filter->n_gids + filter->n_clusters + filter->n_accounts +
               filter->n_partitions + filter->n_qos + filter->n_wckeys + filter->n_names +
               filter->n_name_patterns + filter->n_states + filter->n_programs <=
           MOST_ITEMS;
}
