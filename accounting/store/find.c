#include "accounting/store/find.h"

#include <string.h>

#include "accounting/model/hostlist.h"
#include "accounting/store/filter.h"
#include "accounting/store/jobs.h"
#include "common/clock.h"

/* Else selectors that repeat a large array, or long listings in the collector, could take all
 * memory. */
enum { MOST_SELECTED = 1 << 20 };

#define FIND(condition)                                                                    \
    "SELECT id, raw_id, array_id, array_task, restart_count, first_us, submit_time,"       \
    " eligible_time, start_time, active_until, suspended, uid, gid, cluster, state, name," \
    " account, partition_name, qos, wckey, node_list, het_id, het_offset FROM jobs "       \
    "WHERE " condition

struct search {
    struct store *store;
    const Query__Filter *filter;
    const struct store_reader *reader;
    GHashTable *nodes;
    GArray *matches;
};

const Query__Filter *find_filter(const Query__Request *request)
{
    static const Query__Filter everything = QUERY__FILTER__INIT;

    return request->filter ? request->filter : &everything;
}

int64_t find_step(const Query__Request *request, const struct match *match)
{
    const Query__Selector *const selector =
        match->selector == NO_SELECTOR ? NULL : request->selectors[match->selector];

    return selector && selector->has_step_id ? step_number(selector->step_id) : WHOLE_JOB;
}

static int64_t read_or(struct statement *row, int64_t otherwise)
{
    int64_t value;

    return sql_optional(row, &value) ? value : otherwise;
}

static void read_row(struct statement *row, struct match *match, struct candidate *job)
{
    match->job = sql_int(row);
    match->raw_id = (uint32_t)sql_int(row);
    match->array_id = (uint32_t)sql_int(row);
    match->array_task = (uint32_t)sql_int(row);
    const int64_t restarts = sql_int(row);
    const int64_t first_record = (uint32_t)(sql_int(row) / (int64_t)US_PER_S);
    /* A restart counts for more than any difference of clocks. */
    match->arrival = (uint32_t)MIN(first_record + restarts * CLOCK_SLACK, UINT32_MAX);
    match->confirmed = sql_optional(row, &job->submit);
    job->submit = match->confirmed ? job->submit : first_record;
    match->submit = (uint32_t)job->submit;
    job->eligible = read_or(row, job->submit);
    job->start = read_or(row, first_record);
    job->end = sql_int(row);
    job->was_suspended = sql_int(row) > 0;
    job->uid = sql_int(row);
    job->gid = read_or(row, -1);
    job->cluster = sql_text(row);
    job->state = sql_text(row);
    job->name = sql_text(row);
    job->account = sql_text(row);
    job->partition = sql_text(row);
    job->qos = sql_text(row);
    job->wckey = sql_text(row);
    match->cluster = g_quark_from_string(job->cluster);
    match->resized = g_strcmp0(job->state, "RESIZING") == 0;
}

static bool is_in_reach(const struct search *search, const struct candidate *job)
{
    const struct store_reader *const reader = search->reader;
    const bool any_cluster =
        search->filter->all_clusters || search->filter->n_clusters > 0 || !reader->cluster;

    return (any_cluster || strcmp(job->cluster, reader->cluster) == 0) &&
           (!reader->may_see || reader->may_see(reader->context, (uint32_t)job->uid, job->account));
}

struct node_search {
    GHashTable *wanted;
    bool found;
};

static bool try_node(const char *name, void *context)
{
    struct node_search *const search = context;

    search->found = g_hash_table_contains(search->wanted, name);
    return !search->found;
}

static bool lists_wanted_node(const struct search *search, const char *node_list)
{
    struct node_search nodes = {search->nodes, false};

    hostlist_each(node_list, try_node, &nodes);
    return nodes.found;
}

/* A job that the reader may not see is dropped here, before it can affect anything. */
static bool read_match(const struct search *search, struct statement *row, bool by_id,
                       struct match *match)
{
    const bool by_node = search->filter->n_nodes > 0;
    struct candidate job;

    read_row(row, match, &job);
    if (!filter_takes_job(search->filter, &job, by_id) || !is_in_reach(search, &job))
        return false;
    const char *const node_list = sql_text(row);
    /* As in sacct, a job on other nodes still hides the earlier ones with its id. */
    match->wanted = !by_node || !node_list || lists_wanted_node(search, node_list);
    match->nodes_unknown = by_node && !node_list;
    return true;
}

static void keep(const struct search *search, struct match match, uint32_t selector)
{
    match.selector = selector;
    g_array_append_val(search->matches, match);
    if (search->matches->len > MOST_SELECTED && selector != NO_SELECTOR)
        sql_fail(search->store, "the job ids match too many jobs; ask for fewer at a time");
    else if (search->matches->len > MOST_SELECTED && search->reader->may_see)
        sql_fail(search->store, "over a million jobs match; ask for a shorter period");
}

static bool is_later_task(const Query__Selector *selector, const Query__Selector *before)
{
    return selector->has_array_task && selector->job_id == before->job_id &&
           selector->array_task >= before->array_task;
}

/* The index finds only whole arrays, so one statement serves all the selectors from first on that
 * name rising tasks of one array. Returns where they end. */
static uint32_t collect_tasks(const struct search *search, const Query__Request *request,
                              uint32_t first)
{
    Query__Selector *const *const selectors = request->selectors;
    uint32_t end = first + 1;
    struct match match;

    while (end < request->n_selectors && is_later_task(selectors[end], selectors[end - 1]))
        end++;
    struct statement *const row =
        SQL(search->store, FIND("array_id = ? AND array_task BETWEEN ? AND ? ORDER BY array_task"),
            selectors[first]->job_id, selectors[first]->array_task, selectors[end - 1]->array_task);
    while (sql_row(row)) {
        if (!read_match(search, row, true, &match))
            continue;
        while (selectors[first]->array_task < match.array_task)
            first++;
        for (uint32_t i = first; i < end && selectors[i]->array_task == match.array_task; i++)
            keep(search, match, i);
    }
    return end;
}

static bool names(const Query__Selector *selector, const struct match *match, int64_t het_id,
                  int64_t het_offset)
{
    const uint32_t id = selector->job_id;

    if (selector->has_het_offset)
        return id == het_id && selector->het_offset == het_offset;
    return id == match->raw_id || id == match->array_id || id == het_id;
}

/* The same for a bunch of other selectors. */
static uint32_t collect_ids(const struct search *search, const Query__Request *request,
                            uint32_t first)
{
    Query__Selector *const *const selectors = request->selectors;
    int64_t ids[SQL_BUNCH];
    size_t count = 0;
    uint32_t end = first;
    struct match match;

    for (; end < request->n_selectors && !selectors[end]->has_array_task && count < SQL_BUNCH;
         end++)
        if (count == 0 || ids[count - 1] != selectors[end]->job_id)
            ids[count++] = selectors[end]->job_id;
    struct statement *const row =
        sql_start(search->store, FIND("raw_id" SQL_IN_BUNCH " OR array_id" SQL_IN_BUNCH
                                      " OR het_id" SQL_IN_BUNCH));
    sql_bind_bunch(sql_bind_bunch(sql_bind_bunch(row, ids, count), ids, count), ids, count);
    while (sql_row(row)) {
        if (!read_match(search, row, true, &match))
            continue;
        const int64_t het_id = read_or(row, -1);
        const int64_t het_offset = read_or(row, -1);
        for (uint32_t i = first; i < end; i++)
            if (names(selectors[i], &match, het_id, het_offset))
                keep(search, match, i);
    }
    return end;
}

/* The index can rule out other users' jobs without a look at their rows. */
static void collect_recent(const struct search *search)
{
    const Query__Filter *const filter = search->filter;
    const bool one_user = filter->n_uids == 1;
    struct statement *const row =
        SQL(search->store, FIND("active_until >= ? AND (? OR uid = ?)"),
            MAX(filter->since, filter->first_start), !one_user, one_user ? filter->uids[0] : 0);
    struct match match;

    while (sql_row(row))
        if (read_match(search, row, false, &match))
            keep(search, match, NO_SELECTOR);
}

#define ORDER(member) ((a->member > b->member) - (a->member < b->member))

static int compare_ids(const void *left, const void *right)
{
    const struct match *const a = left;
    const struct match *const b = right;

    return ORDER(raw_id) ? ORDER(raw_id) : ORDER(cluster);
}

static int compare_as_sacct(const void *left, const void *right, void *request)
{
    const struct match *const a = left;
    const struct match *const b = right;
    const int orders[] = {ORDER(submit), ORDER(array_id), ORDER(array_task), ORDER(raw_id),
                          ORDER(job)};

    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        if (orders[i] != 0)
            return orders[i];
    return (find_step(request, a) > find_step(request, b)) -
           (find_step(request, a) < find_step(request, b));
}

static bool is_later(const struct match *a, const struct match *b)
{
    if (a->confirmed && b->confirmed)
        return ORDER(submit) > 0;
    return (ORDER(arrival) ? ORDER(arrival) : ORDER(job)) > 0;
}

/* Of the jobs that share an id, sacct shows the last that fits, and any that ended in a resize. */
static void hide_duplicates(GArray *found)
{
    g_array_sort(found, compare_ids);
    struct match *const matches = (void *)found->data;

    for (size_t first = 0, end = 0; first < found->len; first = end) {
        const struct match *last = &matches[first];
        for (; end < found->len && compare_ids(&matches[end], last) == 0; end++)
            if (is_later(&matches[end], last))
                last = &matches[end];
        for (size_t i = first; i < end; i++)
            matches[i].wanted &= matches[i].job == last->job || matches[i].resized;
    }
}

static void drop_unwanted(GArray *found)
{
    struct match *const matches = (void *)found->data;
    unsigned kept = 0;

    for (unsigned i = 0; i < found->len; i++)
        if (matches[i].wanted)
            matches[kept++] = matches[i];
    g_array_set_size(found, kept);
}

/* A test that a job passes if any of its rows in another table does. */
struct sieve {
    const char *select; /* the job, and a text */
    bool (*applies)(const struct search *search, const struct match *match);
    bool (*passes)(const struct search *search, const char *text);
};

static bool needs_nodes(G_GNUC_UNUSED const struct search *search, const struct match *match)
{
    return match->nodes_unknown;
}

static bool is_wanted_node(const struct search *search, const char *node)
{
    return g_hash_table_contains(search->nodes, node);
}

static bool needs_programs(const struct search *search, G_GNUC_UNUSED const struct match *match)
{
    return search->filter->n_programs > 0;
}

static bool is_wanted_program(const struct search *search, const char *program)
{
    return filter_takes_program(search->filter, program);
}

static const struct sieve sieves[] = {
    {"SELECT job, node FROM records WHERE job" SQL_IN_BUNCH, needs_nodes, is_wanted_node},
    {"SELECT job, program FROM steps WHERE job" SQL_IN_BUNCH, needs_programs, is_wanted_program},
};

static void sift(const struct search *search, const struct sieve *sieve)
{
    struct match *const matches = (void *)search->matches->data;

    for (unsigned next = 0; next < search->matches->len;) {
        struct match *bunch[SQL_BUNCH];
        int64_t jobs[SQL_BUNCH];
        size_t count = 0;
        for (; next < search->matches->len && count < SQL_BUNCH; next++)
            if (matches[next].wanted && sieve->applies(search, &matches[next])) {
                matches[next].wanted = false;
                bunch[count] = &matches[next];
                jobs[count++] = matches[next].job;
            }
        if (count == 0)
            return;
        struct statement *const select = sql_start_bunch(search->store, sieve->select, jobs, count);
        while (sql_row(select)) {
            const int64_t job = sql_int(select);
            const bool passes = sieve->passes(search, sql_text(select));
            for (size_t i = 0; passes && i < count; i++)
                bunch[i]->wanted |= jobs[i] == job;
        }
    }
}

GArray *find_jobs(struct store *store, const Query__Request *request,
                  const struct store_reader *reader)
{
    const Query__Filter *const filter = find_filter(request);
    g_autoptr(GHashTable) nodes = g_hash_table_new(g_str_hash, g_str_equal);
    GArray *const matches = g_array_new(false, false, sizeof(struct match));
    const struct search search = {store, filter, reader, nodes, matches};

    if (!filter_is_reasonable(filter))
        sql_fail(store, "the options list too many names; ask for fewer at a time");
    for (size_t i = 0; i < filter->n_nodes; i++)
        g_hash_table_add(nodes, filter->nodes[i]);
    if (request->n_selectors == 0)
        collect_recent(&search);
    for (uint32_t i = 0; i < request->n_selectors;)
        i = (request->selectors[i]->has_array_task ? collect_tasks : collect_ids)(&search, request,
                                                                                  i);
    if (!request->duplicates)
        hide_duplicates(matches);
    for (size_t i = 0; i < G_N_ELEMENTS(sieves); i++)
        sift(&search, &sieves[i]);
    drop_unwanted(matches);
    g_array_sort_with_data(matches, compare_as_sacct, (void *)request);
    return matches;
}
