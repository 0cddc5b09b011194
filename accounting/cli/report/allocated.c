#include "accounting/cli/report/allocated.h"

#include <inttypes.h>
#include <pwd.h>
#include <string.h>
#include <unistd.h>

#include "accounting/store/filter.h"
#include "common/capture.h"
#include "common/clock.h"
#include "common/text.h"

enum {
    EARLIEST = 1000000, /* that Slurm takes as a time */
    /* slurmdbd adds up an hour once it is over. */
    ROLL_UP_DELAY = 2 * S_PER_HOUR,
    /* sacct is exact, but lists every job. */
    LONGEST_LISTING = 25 * S_PER_HOUR,
};

static bool is_wanted(const struct result *result, const struct labels *labels)
{
    const Query__Scope *const scope = result->scope;
    Query__Filter filter = result->question->selection.filter;
    const struct passwd *const user =
        filter.n_uids > 0 || scope->restricted ? getpwnam(labels->key[KEY_USER]) : NULL;
    const struct candidate job = {.cluster = labels->key[KEY_CLUSTER],
                                  .account = labels->key[KEY_ACCOUNT],
                                  .uid = user ? (int64_t)user->pw_uid : -1};

    filter.since = 0;
    filter.n_clusters = 0;
    return filter_takes_job(&filter, &job, false) && (!scope->restricted || job.uid == getuid() ||
                                                      text_list_has(scope->accounts, job.account));
}

/* text is "cluster|user|account|seconds". sreport's lines for whole accounts have no user. */
static bool take_line(struct result *result, char *text)
{
    struct labels labels = {0};
    uint64_t seconds;

    labels.key[KEY_CLUSTER] = strsep(&text, "|");
    labels.key[KEY_USER] = strsep(&text, "|");
    labels.key[KEY_ACCOUNT] = strsep(&text, "|");
    if (!text || !text_to_number(text, UINT64_MAX, &seconds))
        return false;
    if (seconds > 0 && *labels.key[KEY_USER] && is_wanted(result, &labels)) {
        result_line(result, &labels)->portions[PORTION_SLURM] += seconds;
        result->total.portions[PORTION_SLURM] += seconds;
    }
    return true;
}

static bool run(struct result *result, const char *const *argv, struct error *error)
{
    g_autofree char *output = NULL;
    struct error complaint;
    const int status = capture(argv, &output, &complaint);

    if (!output)
        return fail(error, "coverage needs Slurm's %s: %s", argv[0], complaint.text);
    /* Some errors leave their status at 0. */
    if (status != 0 || strstr(complaint.text, "error:"))
        return fail(error, "coverage needs Slurm's accounting, and %s says: %s", argv[0],
                    complaint.text);
    for (char *rest = output, *line; (line = strsep(&rest, "\n"));)
        if (*line && !take_line(result, line))
            return fail(error, "cannot read the output of %s", argv[0]);
    return true;
}

static bool ask(struct result *result, const char *cluster, struct span span, bool rolled_up,
                struct error *error)
{
    g_autofree char *start = g_strdup_printf("start=uts%" PRId64, span.start);
    g_autofree char *end = g_strdup_printf("end=uts%" PRId64, span.end);
    const char *const sreport[] = {"sreport",
                                   "-nP",
                                   "-tseconds",
                                   "-Tcpu",
                                   "-M",
                                   cluster,
                                   "cluster",
                                   "AccountUtilizationByUser",
                                   start,
                                   end,
                                   "format=Cluster,Login,Accounts,Used",
                                   NULL};
    const char *const sacct[] = {"sacct",
                                 "-anPXDT",
                                 "-M",
                                 cluster,
                                 "-S",
                                 strchr(start, '=') + 1,
                                 "-E",
                                 strchr(end, '=') + 1,
                                 "-oCluster,User,Account,CPUTimeRAW",
                                 NULL};

    return span.start >= span.end || run(result, rolled_up ? sreport : sacct, error);
}

/* Some time zones are off by half an hour. */
static int64_t start_of_hour(time_t time)
{
    struct tm local;

    localtime_r(&time, &local);
    return time - (time_t)local.tm_min * S_PER_MINUTE - local.tm_sec;
}

static bool ask_cluster(struct result *result, const char *cluster, struct error *error)
{
    const Query__Scope *const scope = result->scope;
    const struct span all = {MAX(scope->since, EARLIEST), MIN(scope->until, scope->now)};
    const struct span hours = {start_of_hour(all.start + S_PER_HOUR - 1),
                               start_of_hour(MIN(all.end, scope->now - ROLL_UP_DELAY))};

    if (all.end - all.start <= LONGEST_LISTING)
        return ask(result, cluster, all, false, error);
    return ask(result, cluster, (struct span){all.start, hours.start}, false, error) &&
           ask(result, cluster, hours, true, error) &&
           ask(result, cluster, (struct span){hours.end, all.end}, false, error);
}

static void find_rest(void *data, G_GNUC_UNUSED void *unused)
{
    struct line *const line = data;

    line->portions[PORTION_UNRECORDED] =
        MAX(line->portions[PORTION_SLURM] - line->sum.amount[AMOUNT_CORE_SECONDS], 0);
}

bool allocated_add(struct result *result, struct error *error)
{
    for (size_t i = 0; i < result->scope->n_clusters; i++)
        if (!ask_cluster(result, result->scope->clusters[i], error))
            return false;
    g_ptr_array_foreach(result->lines, find_rest, NULL);
    find_rest(&result->total, NULL);
    return true;
}
