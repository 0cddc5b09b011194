/* mpiacct-stat: a running step, with its ranks grouped by the call that they are in. */
#include <string.h>

#include "accounting/cli/diagnosis/pages.h"
#include "accounting/cli/diagnosis/phrase.h"
#include "accounting/cli/diagnosis/prose.h"
#include "accounting/cli/progress.h"
#include "common/clock.h"
#include "common/text.h"

enum { INDENT = 11, LIST_WIDTH = 26 };

/* A call that has lasted this long is more likely stuck than slow. */
#define STUCK_US (10 * US_PER_S)

#define GROUP_FORMAT "  %-22s %7s  %-18s %s\n"
#define INTERNAL_FORMAT "  %-22s %11s %11s %11s %17s\n"

static const char outside[] = "(outside MPI)";
static const char ended[] = "(ended)";

/* The ranks that are in the same call, and either all stuck or none. */
struct group {
    const char *place;
    bool stuck;
    uint64_t shortest;
    uint64_t longest;
    GPtrArray *ranks;
};

static void clear_group(void *group)
{
    g_ptr_array_unref(((struct group *)group)->ranks);
}

static bool is_call(const char *place)
{
    return place != outside && place != ended;
}

static void add_rank(GArray *groups, const struct profile_rank *rank)
{
    const char *const place = !rank->running ? ended : rank->last_call ? rank->last_call : outside;
    const uint64_t time = rank->last_call_time;
    const bool stuck = is_call(place) && time >= STUCK_US;
    struct group *group = NULL;

    for (unsigned i = 0; !group && i < groups->len; i++) {
        struct group *const other = &g_array_index(groups, struct group, i);
        group = other->place == place && other->stuck == stuck ? other : NULL;
    }
    if (!group) {
        g_array_append_vals(groups, &(struct group){place, stuck, time, time, g_ptr_array_new()},
                            1);
        group = &g_array_index(groups, struct group, groups->len - 1);
    }
    group->shortest = MIN(group->shortest, time);
    group->longest = MAX(group->longest, time);
    g_ptr_array_add(group->ranks, (void *)rank);
}

static int compare_groups(const void *left, const void *right)
{
    const struct group *const a = left;
    const struct group *const b = right;

    if (a->ranks->len != b->ranks->len)
        return a->ranks->len > b->ranks->len ? -1 : 1;
    return strcmp(b->place, a->place);
}

static int compare_numbers(const void *left, const void *right)
{
    const uint32_t a = (*(const struct profile_rank *const *)left)->number;
    const uint32_t b = (*(const struct profile_rank *const *)right)->number;

    return (a > b) - (a < b);
}

/* As in "0-3,8 on n1". Sorts the ranks. Free the text with g_free. */
static char *list_ranks(GPtrArray *list)
{
    GString *const text = g_string_new("");
    bool one_node = true;

    g_ptr_array_sort(list, compare_numbers);
    const struct profile_rank *const *const ranks = (const void *)list->pdata;
    for (unsigned first = 0, last = 0; first < list->len; first = ++last) {
        if (text->len > LIST_WIDTH - sizeof "000000-000000") {
            g_string_append(text, ",...");
            break;
        }
        while (last + 1 < list->len && ranks[last + 1]->number <= ranks[last]->number + 1)
            last++;
        g_string_append_printf(text, "%s%u", first > 0 ? "," : "", ranks[first]->number);
        if (ranks[last]->number > ranks[first]->number)
            g_string_append_printf(text, "-%u", ranks[last]->number);
    }
    for (unsigned i = 1; i < list->len; i++)
        one_node &= ranks[i]->node == ranks[0]->node;
    if (one_node)
        g_string_append_printf(text, " on %s", ranks[0]->node);
    return g_string_free(text, false);
}

static struct phrase time_range(uint64_t least, uint64_t most)
{
    const struct phrase low = phrase_time((double)least);
    struct phrase range = phrase_time((double)most);

    if (strcmp(low.text, range.text) != 0)
        g_snprintf(range.text, sizeof range.text, "%s to %s", low.text,
                   phrase_time((double)most).text);
    return range;
}

/* Points to the few ranks that most others wait for, or to a deadlock if there are none. */
static void write_hint(FILE *file, const GArray *groups)
{
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    uint64_t shortest = UINT64_MAX;
    unsigned stuck = 0;

    for (unsigned i = 0; i < groups->len; i++) {
        const struct group *const group = &g_array_index(groups, struct group, i);
        if (!group->stuck) {
            g_ptr_array_extend(others, group->ranks, NULL, NULL);
            continue;
        }
        stuck += group->ranks->len;
        shortest = MIN(shortest, group->shortest);
    }
    if (stuck == 0 || stuck < others->len)
        return;
    g_autofree char *list = others->len > 0 ? list_ranks(others) : NULL;
    fputc('\n', file);
    if (list)
        prose_item(file, INDENT, "Waiting", "%s of %s, for %s or more. Look at rank%s %s.",
                   phrase_number(stuck).text, phrase_count(stuck + others->len, "rank").text,
                   phrase_time((double)shortest).text, text_plural(others->len), list);
    else
        prose_item(file, INDENT, "Waiting",
                   "every rank, for %s or more. This looks like a deadlock.",
                   phrase_time((double)shortest).text);
}

static void write_groups(FILE *file, const struct profile *profile)
{
    g_autoptr(GArray) groups = g_array_new(false, false, sizeof(struct group));

    g_array_set_clear_func(groups, clear_group);
    for (unsigned i = 0; i < profile->ranks->len; i++)
        add_rank(groups, profile_rank(profile, i));
    g_array_sort(groups, compare_groups);
    fprintf(file, "\n" GROUP_FORMAT, "In", "Ranks", "For", "Which");
    for (unsigned i = 0; i < groups->len; i++) {
        const struct group *const group = &g_array_index(groups, struct group, i);
        g_autofree char *list = list_ranks(group->ranks);
        fprintf(file, GROUP_FORMAT, group->place, phrase_number(group->ranks->len).text,
                is_call(group->place) ? time_range(group->shortest, group->longest).text : "",
                list);
    }
    /* A rank that has not reported may be the one that the others wait for. */
    if (profile->row.totals.tally[TALLY_RANKS_MISSING] == 0)
        write_hint(file, groups);
}

static void write_flows(FILE *file, const char *label, const double flow[FLOW_COUNT],
                        const char *per)
{
    prose_item(file, INDENT, label, "%s in MPI, %s%s sent, %s%s received, %s%s",
               phrase_percent(traffic_mpi_share(flow[FLOW_MPI_TIME], flow[FLOW_RANK_TIME])).text,
               phrase_bytes(flow[FLOW_SENT]).text, per, phrase_bytes(flow[FLOW_RECEIVED]).text, per,
               phrase_count((uint64_t)(flow[FLOW_MESSAGES] + 0.5), "message").text, per);
}

/* What each collective was handed, beside what the library sent for it. */
static void write_internal(FILE *file, const struct profile *profile)
{
    bool begun = false;

    for (unsigned i = 0; i < profile->calls->len; i++) {
        const Record__Call *const call = profile->calls->pdata[i];
        if (!call->has_internal_sent)
            continue;
        if (!begun)
            fprintf(file, "\n" INTERNAL_FORMAT, "Collective", "Calls", "Payload", "Internal",
                    "Internal messages");
        begun = true;
        fprintf(file, INTERNAL_FORMAT, call->function, phrase_number(call->calls).text,
                phrase_bytes((double)call->sent).text,
                phrase_bytes((double)call->internal_sent).text,
                phrase_number(call->internal_messages).text);
    }
}

static void write_age(FILE *file, const struct profile *profile)
{
    const uint64_t newest = progress_age(profile->row.job, profile->row.step);
    const uint64_t oldest = MAX(elapsed(profile->oldest_snapshot, wall_us()) / US_PER_S, newest);
    const uint64_t *const tally = profile->row.totals.tally;

    prose_item(file, INDENT, "Snapshots", "%s old, from %s of %s",
               time_range(newest * US_PER_S, oldest * US_PER_S).text,
               phrase_number(tally[TALLY_RECORDS]).text,
               phrase_count(tally[TALLY_RECORDS_EXPECTED], "node").text);
}

void page_live(FILE *file, const struct profile *profile)
{
    const struct totals *const totals = &profile->row.totals;
    const uint64_t missing = totals->tally[TALLY_RANKS_MISSING];
    double sums[FLOW_COUNT];

    prose_item(file, INDENT, "Step", "%s (%s), running for %s", profile->id,
               profile_field(profile, "JobName"), profile_field(profile, "Elapsed"));
    write_age(file, profile);
    if (profile->ranks->len == 0) {
        prose_item(file, INDENT, "Ranks", "none has called MPI_Init");
        return;
    }
    prose_item(file, INDENT, "Ranks", "%s of %s", phrase_number(totals->tally[TALLY_RANKS]).text,
               phrase_number(metric_sum(totals->tally[TALLY_RANKS], missing)).text);
    traffic_sums(&totals->metrics, sums);
    write_flows(file, "So far", sums, "");
    write_flows(file, "Now", profile->traffic.rates, "/s");
    if (profile->no_internal)
        prose_item(file, INDENT, "Internal", "not counted: %s", profile->no_internal);
    write_internal(file, profile);
    write_groups(file, profile);
}
