#include "accounting/store/report.h"

#include <string.h>

#include "accounting/report/tab.h"
#include "accounting/store/book.h"
#include "accounting/store/entries.h"
#include "accounting/store/filter.h"
#include "accounting/store/find.h"
#include "accounting/store/packing.h"
#include "accounting/store/sums.h"
#include "common/clock.h"

enum { QUIET_SECONDS = 5, MOST_TOP_JOBS = 10000, SLICES = 64 };

struct report {
    struct store *store;
    const struct store_reader *reader;
    Query__Filter filter; /* with no limits of time */
    struct span period;
    struct tab tab;
    enum origin grain; /* the coarsest that will do */
    struct entry_maker maker;
    size_t top_count;
    GSequence *top; /* of struct contender, the least first */
    Query__Scope scope;
    uint64_t last_word;
};

/* One cluster's part of the work. */
struct leg {
    struct report *report;
    const char *cluster;
    struct books books;
    struct span period;
    GArray *plan;
    GHashTable *unbooked; /* the ids of those jobs */
};

/* For a place among the jobs that lost most. */
struct contender {
    wide lost;
    struct span period;
    struct entry *entry;
};

/* Whether to go on. An empty page now and then tells the reader that we are still at work. */
static bool proceed(struct report *report)
{
    const struct store_reader *const reader = report->reader;
    struct error error;

    if (elapsed(report->last_word, monotonic_ns()) > QUIET_SECONDS * NS_PER_S) {
        report->last_word = monotonic_ns();
        if (!reader->take_page(reader->context, (const uint8_t *)"", 0, &error))
            sql_fail(report->store, error.text);
    }
    return !sql_failed(report->store) && !report->tab.failure;
}

static bool may_see(const struct store_reader *reader, uint32_t uid, const char *account)
{
    return !reader->may_see || reader->may_see(reader->context, uid, account);
}

static bool takes(const void *context, const struct labels *labels)
{
    const struct report *const report = context;
    const char *const *const key = labels->key;
    const struct candidate job = {.cluster = key[KEY_CLUSTER],
                                  .account = key[KEY_ACCOUNT],
                                  .partition = key[KEY_PARTITION],
                                  .qos = key[KEY_QOS],
                                  .uid = labels->uid};

    return filter_takes_job(&report->filter, &job, false) &&
           filter_takes_program(&report->filter, key[KEY_PROGRAM]) &&
           (!report->scope.restricted ||
            may_see(report->reader, labels->uid, *job.account ? job.account : NULL));
}

static void contender_destroy(void *contender)
{
    entry_destroy(((struct contender *)contender)->entry);
    g_free(contender);
}

static int compare_contenders(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    const struct contender *const a = left;
    const struct contender *const b = right;

    return (a->lost > b->lost) - (a->lost < b->lost);
}

/* What a job must have lost more than to count. */
static wide least_to_enter(const struct report *report)
{
    if (!report->top)
        return -1;
    if ((size_t)g_sequence_get_length(report->top) < report->top_count)
        return 0;
    return ((const struct contender *)g_sequence_get(g_sequence_get_begin_iter(report->top)))->lost;
}

/* Takes the entry, which may be NULL, and adds (1) or takes out (-1) its share of the pieces. */
static void count_entry(const struct leg *leg, struct entry *entry, int sign, unsigned first,
                        unsigned end)
{
    struct report *const report = leg->report;

    if (!entry || !takes(report, &entry->labels)) {
        entry_destroy(entry);
    } else if (report->top) {
        const struct contender contender = {
            span_share(entry->sum.amount[AMOUNT_LOST_CORE_TIME], entry->life, leg->period),
            leg->period, entry};
        g_sequence_insert_sorted(report->top, g_memdup2(&contender, sizeof contender),
                                 compare_contenders, NULL);
        if (contender.lost == 0 || (size_t)g_sequence_get_length(report->top) > report->top_count)
            g_sequence_remove(g_sequence_get_begin_iter(report->top));
    } else {
        first = MAX(first, plan_find(leg->plan, entry->life.start));
        if (first < end)
            tab_add_entry(&report->tab, &g_array_index(leg->plan, struct piece, first), end - first,
                          entry, sign);
        entry_destroy(entry);
    }
}

/* Those that ran on into the period, or did so as they were last booked. */
static void count_unbooked(const struct leg *leg)
{
    struct report *const report = leg->report;
    struct store *const store = report->store;
    const bool with_parts = report->tab.parts != PARTS_NONE;
    struct statement *const select = sql_bind_text(
        SQL(store,
            "SELECT j.id, e.job IS NOT NULL, j.active_until >= ?"
            " AND COALESCE(j.start_time, 0) < ? FROM jobs j LEFT JOIN entries e ON e.job = j.id"
            " WHERE j.stage = " STAGE_UNBOOKED " AND j.cluster = ?",
            leg->period.start, leg->period.end),
        leg->cluster);

    while (proceed(report) && sql_row(select)) {
        const int64_t job = sql_int(select);
        const bool was_booked = sql_int(select);
        if (was_booked && report->top)
            g_hash_table_add(leg->unbooked, g_memdup2(&job, sizeof job));
        else if (was_booked)
            count_entry(leg, entries_load(store, job, with_parts), -1, 0, leg->plan->len);
        if (sql_int(select))
            count_entry(leg, entries_make(store, job, &report->maker), 1, 0, leg->plan->len);
    }
    sql_stop(select);
}

static struct span span_of(const struct leg *leg, unsigned first, unsigned end)
{
    return (struct span){g_array_index(leg->plan, struct piece, first).span.start,
                         g_array_index(leg->plan, struct piece, end - 1).span.end};
}

/* The booked jobs that ended within ends, one by one, for the pieces from first to before end. */
static void count_slice(const struct leg *leg, struct span ends, unsigned first, unsigned end)
{
    struct report *const report = leg->report;
    const struct span span = span_of(leg, first, end);
    wide least = least_to_enter(report);
    struct statement *const select =
        sql_bind_text(SQL(report->store,
                          "SELECT job, start_time, end_time, lost FROM entries WHERE end_time > ?"
                          " AND end_time <= ? AND start_time < ? AND lost > ? AND cluster = ?",
                          ends.start, ends.end, span.end, (int64_t)least),
                      leg->cluster);

    while (proceed(report) && sql_row(select)) {
        const int64_t job = sql_int(select);
        struct span life = {.start = sql_int(select)};
        life.end = sql_int(select);
        if (span_share(sql_int(select), life, span) <= least ||
            g_hash_table_contains(leg->unbooked, &job))
            continue;
        count_entry(leg, entries_load(report->store, job, report->tab.parts != PARTS_NONE), 1,
                    first, end);
        least = least_to_enter(report);
    }
    sql_stop(select);
}

/* For a list of jobs it goes in slices, so that the database can skip those that lost too little.
 */
static void count_entries(const struct leg *leg, unsigned first, unsigned end)
{
    const struct span span = span_of(leg, first, end);
    const int64_t last_end = span.end + leg->books.longest;
    const int64_t slice = (last_end - span.start) / (leg->report->top ? SLICES : 1) + 1;

    for (int64_t time = span.start; time < last_end; time += slice)
        count_slice(leg, (struct span){time, time + slice}, first, end);
}

static void count_sums(const struct leg *leg, const struct piece *piece)
{
    struct report *const report = leg->report;
    const enum part_kind kind = report->tab.parts;
    struct sums_row row = {report->grain, piece->term, piece->span.start,
                           .labels.key[KEY_CLUSTER] = leg->cluster};
    struct statement *const select =
        sums_select(report->store, &row, report->filter.n_uids == 1 ? report->filter.uids : NULL);

    while (proceed(report) && sums_next(select, &row)) {
        if (!takes(report, &row.labels))
            continue;
        g_autoptr(GBytes) parts =
            kind == PARTS_NONE ? NULL : sums_load_parts(report->store, &row, kind);
        tab_add_sum(&report->tab, piece, &row.labels, &row.sum, parts);
    }
    sql_stop(select);
}

/* A part of a day takes the jobs' own entries. Where those are purged, the whole day counts. */
static struct span reachable_period(const struct books *books, struct span period)
{
    const struct span first = calendar_span(books->zone, TERM_DAY, period.start);
    const struct span last = calendar_span(books->zone, TERM_DAY, period.end - 1);

    if (period.start < books->deleted_until)
        period.start = first.start;
    if (MAX(last.start, period.start) < books->deleted_until)
        period.end = last.end;
    return period;
}

static void count_cluster(struct report *report, const char *cluster)
{
    Query__Scope *const scope = &report->scope;
    const struct books books = books_load(report->store, cluster);
    g_autoptr(GTimeZone) zone = books.zone;

    if (!zone)
        return;
    const struct span period = reachable_period(&books, report->period);
    g_autoptr(GArray) plan = plan_create(zone, period, &report->tab.keys);
    g_autoptr(GHashTable) unbooked =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    const struct leg leg = {report, cluster, books, period, plan, unbooked};

    scope->since = MIN(scope->since, period.start);
    scope->until = MAX(scope->until, period.end);
    scope->deleted_until = MAX(scope->deleted_until, books.deleted_until);
    count_unbooked(&leg);
    if (report->top)
        count_entries(&leg, 0, plan->len);
    for (unsigned i = 0; !report->top && i < plan->len; i++) {
        const struct piece *const piece = &g_array_index(plan, struct piece, i);
        if (piece->term == TERM_NONE)
            count_entries(&leg, i, i + 1);
        else
            count_sums(&leg, piece);
    }
}

static void count_contender(void *data, void *tab)
{
    const struct contender *const contender = data;

    tab_add_entry(tab, &(struct piece){contender->period, .opens = true}, 1, contender->entry, 1);
}

static GPtrArray *list_clusters(const struct report *report)
{
    const Query__Filter *const filter = &report->filter;
    const char *const own = report->reader->cluster;
    GPtrArray *const clusters = g_ptr_array_new_with_free_func(g_free);

    if (own && !filter->all_clusters && filter->n_clusters == 0) {
        g_ptr_array_add(clusters, g_strdup(own));
        return clusters;
    }
    struct statement *const select =
        sql_start(report->store, "SELECT cluster FROM books UNION"
                                 " SELECT cluster FROM jobs WHERE stage = " STAGE_UNBOOKED);
    while (sql_row(select)) {
        const char *const cluster = sql_text(select);
        if (filter_takes_cluster(filter, cluster))
            g_ptr_array_add(clusters, g_strdup(cluster));
    }
    return clusters;
}

static bool send_groups(struct report *report, struct error *error)
{
    const struct store_reader *const reader = report->reader;
    g_autoptr(GList) groups = groups_list(report->tab.groups);
    g_autoptr(GByteArray) page = g_byte_array_new();
    Query__Item first = QUERY__ITEM__INIT;

    first.scope = &report->scope;
    packing_append_item(page, &first);
    for (const GList *each = groups; each; each = each->next) {
        const struct group_sum *const group = each->data;
        Query__Group message = QUERY__GROUP__INIT;
        Query__Item item = QUERY__ITEM__INIT;
        struct sum_message room;
        if (sum_is_zero(&group->sum))
            continue;
        if (page->len >= PACKING_PAGE_SIZE) {
            if (!reader->take_page(reader->context, page->data, page->len, error))
                return false;
            g_byte_array_set_size(page, 0);
        }
        message.keys = (ProtobufCBinaryData){group->size, (uint8_t *)group->texts};
        message.sum = sum_to_message(&group->sum, &room);
        item.group = &message;
        packing_append_item(page, &item);
    }
    return reader->take_page(reader->context, page->data, page->len, error);
}

static enum origin grain_for(const struct report *report)
{
    const Query__Filter *const filter = &report->filter;
    enum origin grain = report->tab.grain;

    if (filter->n_uids + filter->n_accounts > 0 || report->scope.restricted)
        grain = MAX(grain, FROM_OWNER);
    if (filter->n_partitions + filter->n_qos + filter->n_programs > 0 ||
        (report->tab.parts != PARTS_NONE && !sums_have_parts(grain)))
        grain = MAX(grain, FROM_KIND);
    return grain;
}

static bool set_up(struct report *report, const Query__Request *request, struct error *error)
{
    const struct tab *const tab = &report->tab;
    Query__Filter *const filter = &report->filter;

    if (!tab_init(&report->tab, request->report->keys, request->report->n_keys, error))
        return false;
    report->period.start = report->scope.since = CLAMP(filter->since, 0, CALENDAR_END - 1);
    report->period.end = report->scope.until = MIN(filter->until, CALENDAR_END);
    filter->n_clusters = filter->all_clusters ? 0 : filter->n_clusters;
    filter->since = 0;
    filter->until = INT64_MAX;
    if (report->period.start >= report->period.end)
        return fail(error, "the period ends before it starts");
    if (!filter_is_reasonable(filter))
        return fail(error, "the options list too many names; ask for fewer at a time");
    report->top_count = request->report->top_jobs;
    if (tab->grain == FROM_JOB) {
        if (report->top_count < 1 || report->top_count > MOST_TOP_JOBS || tab->parts != PARTS_NONE)
            return fail(error, "a list of jobs has from 1 to %d of them, and no nodes or calls",
                        MOST_TOP_JOBS);
        report->top = g_sequence_new(contender_destroy);
    }
    /* Whoever may see a job of no user and no account sees all. */
    report->scope.restricted = !may_see(report->reader, UINT32_MAX, NULL);
    report->scope.accounts = report->reader->accounts ? *report->reader->accounts : NULL;
    report->grain = grain_for(report);
    report->maker.now = report->scope.now = (int64_t)(wall_us() / US_PER_S);
    report->maker.wants = takes;
    report->maker.context = report;
    report->maker.with_records = tab->parts != PARTS_NONE || key_list_has(&tab->keys, KEY_CAUSE);
    return true;
}

static bool run(struct report *report, struct error *error)
{
    sql_begin_reading(report->store);
    g_autoptr(GPtrArray) clusters = list_clusters(report);
    for (unsigned i = 0; i < clusters->len; i++)
        count_cluster(report, clusters->pdata[i]);
    if (report->top)
        g_sequence_foreach(report->top, count_contender, &report->tab);
    if (!sql_finish(report->store, error))
        return false;
    report->scope.clusters = (char **)clusters->pdata;
    report->scope.n_clusters = clusters->len;
    return report->tab.failure ? fail(error, "%s", report->tab.failure)
                               : send_groups(report, error);
}

bool report_answer(struct store *store, const Query__Request *request,
                   const struct store_reader *reader, struct error *error)
{
    struct report report = {store, reader, *find_filter(request), .scope = QUERY__SCOPE__INIT,
                            .last_word = monotonic_ns()};
    const bool ok = set_up(&report, request, error) && run(&report, error);

    g_clear_pointer(&report.maker.users, g_hash_table_unref);
    g_clear_pointer(&report.top, g_sequence_free);
    tab_clear(&report.tab);
    return ok;
}
