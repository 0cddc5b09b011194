#include "accounting/store/report.h"

#include <string.h>

#include "accounting/model/packing.h"
#include "accounting/report/top.h"
#include "accounting/store/book.h"
#include "accounting/store/entries.h"
#include "accounting/store/filter.h"
#include "accounting/store/find.h"
#include "accounting/store/sums.h"
#include "common/clock.h"

enum { QUIET_SECONDS = 5, MOST_TOP_JOBS = 10000, MOST_TABLES = 32, SLICES = 64 };

struct table {
    struct tab tab;
    const GArray *plan; /* for the cluster in hand. NULL for the list of jobs */
};

struct report {
    struct store *store;
    const struct store_reader *reader;
    Query__Filter filter; /* with no limits of time */
    struct span period;
    struct table tables[MOST_TABLES];
    unsigned table_count;
    bool needs_parts[PARTS_NONE];
    bool needs_all_records; /* of the unbooked jobs */
    struct top *top;        /* if a table lists jobs */
    struct tab *top_tab;
    Query__Scope scope;
    uint64_t last_word;
};

/* One cluster's part of the work. */
struct leg {
    struct report *report;
    const char *cluster;
    struct books books;
    struct span period;
    GHashTable *unbooked; /* the ids of those jobs that also have an entry */
};

#define EACH_TABLE(each, report)                   \
    for (struct table * (each) = (report)->tables; \
         (each) < (report)->tables + (report)->table_count; (each)++)

static const char *failure_of(struct report *report)
{
    EACH_TABLE (table, report)
        if (table->tab.failure)
            return table->tab.failure;
    return NULL;
}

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
    return !sql_failed(report->store) && !failure_of(report);
}

static bool may_see(const struct store_reader *reader, uint32_t uid, const char *account)
{
    return !reader->may_see || reader->may_see(reader->context, uid, account);
}

static bool takes(const struct report *report, const struct labels *labels)
{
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

/* Adds (1) or takes out (-1) an entry's share of a span, which is made of whole pieces. */
static void post_entry(struct report *report, const struct entry *entry, int sign, struct span span)
{
    EACH_TABLE (table, report) {
        if (!table->plan)
            continue;
        const unsigned first = plan_find(table->plan, MAX(span.start, entry->life.start));
        const unsigned end = plan_find(table->plan, span.end);
        if (first < end)
            tab_add_entry(&table->tab, &g_array_index(table->plan, struct piece, first),
                          end - first, entry, sign);
    }
}

/* Takes the entry. */
static void offer_entry(const struct leg *leg, struct entry *entry)
{
    struct top *const top = leg->report->top;

    if (top && top_admits(top, entry, leg->period))
        top_add(top, entry, leg->period);
    else
        entry_destroy(entry);
}

/* Takes the entry, which may be NULL, and returns it if it counts. */
static struct entry *screen(const struct report *report, struct entry *entry)
{
    if (entry && !takes(report, &entry->labels))
        g_clear_pointer(&entry, entry_destroy);
    return entry;
}

static bool wants_records(void *context, const struct entry *entry)
{
    const struct leg *const leg = context;
    const struct report *const report = leg->report;

    return (report->needs_all_records ||
            (report->top && top_admits(report->top, entry, leg->period))) &&
           takes(report, &entry->labels);
}

static bool take_made(void *context, G_GNUC_UNUSED size_t index, struct entry *made)
{
    const struct leg *const leg = context;
    struct entry *const entry = screen(leg->report, made);

    if (entry) {
        post_entry(leg->report, entry, 1, leg->period);
        offer_entry(leg, entry);
    }
    return proceed(leg->report);
}

/* Those that ran on into the period, or did so as they were last booked. */
static void count_unbooked(struct leg *leg)
{
    struct report *const report = leg->report;
    const bool *const parts = report->needs_parts;
    g_autoptr(GArray) jobs = g_array_new(false, false, sizeof(int64_t));
    struct statement *const select = sql_bind_text(
        SQL(report->store,
            "SELECT j.id, j.active_until >= ? AND COALESCE(j.start_time, 0) < ?, " ENTRY_COLUMNS
            " FROM jobs j LEFT JOIN entries e ON e.job = j.id"
            " WHERE j.stage = " STAGE_UNBOOKED " AND j.cluster = ?",
            leg->period.start, leg->period.end, parts[PARTS_NODES], parts[PARTS_CALLS]),
        leg->cluster);

    while (proceed(report) && sql_row(select)) {
        const int64_t job = sql_int(select);
        if (sql_int(select))
            g_array_append_val(jobs, job);
        struct entry *const old = screen(report, entries_read(report->store, select));
        if (!old)
            continue;
        g_hash_table_add(leg->unbooked, g_memdup2(&job, sizeof job));
        post_entry(report, old, -1, leg->period);
        entry_destroy(old);
    }
    sql_stop(select);
    entries_make(report->store, jobs,
                 &(struct entry_maker){report->scope.now, parts[PARTS_NODES] || parts[PARTS_CALLS],
                                       wants_records, take_made, leg});
}

#define BOOKED(columns)                                                                         \
    "SELECT " columns " FROM entries e WHERE end_time > ? AND end_time <= ? AND start_time < ?" \
    " AND lost > ? AND cluster = ?"

/* There are no sums for a part of a day, so the booked jobs count one by one. */
static void count_entries(const struct leg *leg, struct span span)
{
    struct report *const report = leg->report;
    struct statement *const select =
        sql_bind_text(SQL(report->store, BOOKED(ENTRY_COLUMNS), report->needs_parts[PARTS_NODES],
                          report->needs_parts[PARTS_CALLS], span.start,
                          span.end + leg->books.longest, span.end, -1),
                      leg->cluster);

    while (proceed(report) && sql_row(select)) {
        struct entry *const entry = screen(report, entries_read(report->store, select));
        if (entry)
            post_entry(report, entry, 1, span);
        entry_destroy(entry);
    }
    sql_stop(select);
}

/* It goes in slices, so that the database can skip the jobs that lost too little. */
static void rank_booked(const struct leg *leg)
{
    struct report *const report = leg->report;
    const int64_t last_end = leg->period.end + leg->books.longest;
    const int64_t slice = (last_end - leg->period.start) / SLICES + 1;

    for (int64_t time = leg->period.start; time < last_end; time += slice) {
        struct statement *const select =
            sql_bind_text(SQL(report->store, BOOKED("job, lost, " ENTRY_COLUMNS), false, false,
                              time, time + slice, leg->period.end, (int64_t)top_bar(report->top)),
                          leg->cluster);
        while (proceed(report) && sql_row(select)) {
            const int64_t job = sql_int(select);
            if (sql_int(select) <= top_bar(report->top) ||
                g_hash_table_contains(leg->unbooked, &job))
                continue;
            struct entry *const entry = screen(report, entries_read(report->store, select));
            if (entry)
                offer_entry(leg, entry);
        }
        sql_stop(select);
    }
}

/* Whether both can be added up from the same rows of sums. */
static bool go_together(const struct table *a, const struct table *b)
{
    return a->plan && b->plan && a->tab.parts == b->tab.parts &&
           key_list_has(&a->tab.keys, KEY_DAY) == key_list_has(&b->tab.keys, KEY_DAY);
}

/* The tables that go together. */
struct team {
    struct table *members[MOST_TABLES];
    unsigned count;
    enum origin grain; /* the coarsest that will do */
};

static struct team team_of(struct report *report, const struct table *member)
{
    const Query__Filter *const filter = &report->filter;
    struct team team = {.grain = FROM_SITE};

    EACH_TABLE (table, report)
        if (go_together(member, table)) {
            team.members[team.count++] = table;
            team.grain = MAX(team.grain, table->tab.grain);
        }
    if (filter->n_uids + filter->n_accounts > 0 || report->scope.restricted)
        team.grain = MAX(team.grain, FROM_OWNER);
    if (filter->n_partitions + filter->n_qos + filter->n_programs > 0 ||
        (member->tab.parts != PARTS_NONE && !sums_have_parts(team.grain)))
        team.grain = FROM_KIND;
    return team;
}

static const struct piece *piece_at(const struct table *table, unsigned index)
{
    return &g_array_index(table->plan, struct piece, index);
}

static void count_sums(const struct leg *leg, const struct team *team, unsigned index)
{
    struct report *const report = leg->report;
    const struct piece *const piece = piece_at(team->members[0], index);
    struct sums_row row = {team->grain, piece->term, piece->span.start,
                           .labels.key[KEY_CLUSTER] = leg->cluster};
    struct statement *const select =
        sums_select(report->store, &row, report->filter.n_uids == 1 ? report->filter.uids : NULL,
                    team->members[0]->tab.parts);

    while (proceed(report) && sums_next(select, &row)) {
        if (!takes(report, &row.labels))
            continue;
        g_autoptr(GBytes) parts = sums_read_parts(select);
        for (unsigned i = 0; i < team->count; i++)
            tab_add_sum(&team->members[i]->tab, piece_at(team->members[i], index), &row.labels,
                        &row.sum, parts);
    }
    sql_stop(select);
}

static void count_booked(const struct leg *leg)
{
    bool first_team = true;

    EACH_TABLE (table, leg->report) {
        const struct team team = team_of(leg->report, table);
        if (team.members[0] != table)
            continue;
        for (unsigned i = 0; i < table->plan->len; i++)
            if (piece_at(table, i)->term != TERM_NONE)
                count_sums(leg, &team, i);
            else if (first_team) /* all plans have the same parts of days */
                count_entries(leg, piece_at(table, i)->span);
        first_team = false;
    }
    if (leg->report->top)
        rank_booked(leg);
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
    g_autoptr(GHashTable) unbooked =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    struct leg leg = {report, cluster, books, period, unbooked};
    GArray *plans[TERM_NONE + 1] = {0};

    scope->since = MIN(scope->since, period.start);
    scope->until = MAX(scope->until, period.end);
    scope->deleted_until = MAX(scope->deleted_until, books.deleted_until);
    EACH_TABLE (table, report) {
        const enum term term = plan_term(&table->tab.keys);
        if (!plans[term])
            plans[term] = plan_create(zone, period, term);
        table->plan = &table->tab == report->top_tab ? NULL : plans[term];
    }
    count_unbooked(&leg);
    count_booked(&leg);
    for (size_t i = 0; i < G_N_ELEMENTS(plans); i++)
        g_clear_pointer(&plans[i], g_array_unref);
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

static bool add_groups(const struct report *report, unsigned table, GByteArray *page,
                       struct error *error)
{
    const struct store_reader *const reader = report->reader;
    g_autoptr(GList) groups = groups_list(report->tables[table].tab.groups);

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
        message.has_table = table > 0;
        message.table = table;
        item.group = &message;
        packing_append_item(page, &item);
    }
    return true;
}

static bool send_tables(struct report *report, struct error *error)
{
    g_autoptr(GByteArray) page = g_byte_array_new();
    Query__Item first = QUERY__ITEM__INIT;

    report->scope.has_tables = true;
    report->scope.tables = report->table_count;
    first.scope = &report->scope;
    packing_append_item(page, &first);
    for (unsigned i = 0; i < report->table_count; i++)
        if (!add_groups(report, i, page, error))
            return false;
    return report->reader->take_page(report->reader->context, page->data, page->len, error);
}

static bool add_table(struct report *report, const Query__Report *asked, char *const *words,
                      size_t count, struct error *error)
{
    struct tab *const tab = &report->tables[report->table_count++].tab;

    if (!tab_init(tab, words, count, 1 + (unsigned)asked->n_further, error))
        return false;
    if (tab->grain != FROM_JOB) {
        if (tab->parts != PARTS_NONE)
            report->needs_parts[tab->parts] = true;
        report->needs_all_records |=
            tab->parts != PARTS_NONE || key_list_has(&tab->keys, KEY_CAUSE);
        return true;
    }
    if (asked->top_jobs < 1 || asked->top_jobs > MOST_TOP_JOBS || tab->parts != PARTS_NONE)
        return fail(error, "a list of jobs has from 1 to %d of them, and no nodes or calls",
                    MOST_TOP_JOBS);
    if (report->top)
        return fail(error, "a report has one list of jobs at most");
    report->top = top_create(asked->top_jobs);
    report->top_tab = tab;
    return true;
}

static bool add_tables(struct report *report, const Query__Report *asked, struct error *error)
{
    bool ok = (asked->n_further < MOST_TABLES ||
               fail(error, "a report has %d tables at most", MOST_TABLES)) &&
              add_table(report, asked, asked->keys, asked->n_keys, error);

    for (size_t i = 0; ok && i < asked->n_further; i++)
        ok = add_table(report, asked, asked->further[i]->words, asked->further[i]->n_words, error);
    return ok;
}

static bool set_up(struct report *report, struct error *error)
{
    Query__Filter *const filter = &report->filter;

    report->period.start = report->scope.since = CLAMP(filter->since, 0, CALENDAR_END - 1);
    report->period.end = report->scope.until = MIN(filter->until, CALENDAR_END);
    filter->n_clusters = filter->all_clusters ? 0 : filter->n_clusters;
    filter->since = 0;
    filter->until = INT64_MAX;
    if (report->period.start >= report->period.end)
        return fail(error, "the period ends before it starts");
    if (!filter_is_reasonable(filter))
        return fail(error, "the options list too many names; ask for fewer at a time");
    /* Whoever may see a job of no user and no account sees all. */
    report->scope.restricted = !may_see(report->reader, UINT32_MAX, NULL);
    report->scope.accounts = report->reader->accounts ? *report->reader->accounts : NULL;
    report->scope.now = (int64_t)(wall_us() / US_PER_S);
    return true;
}

static bool run(struct report *report, struct error *error)
{
    sql_begin_reading(report->store);
    g_autoptr(GPtrArray) clusters = list_clusters(report);
    for (unsigned i = 0; i < clusters->len; i++)
        count_cluster(report, clusters->pdata[i]);
    if (report->top)
        top_post(report->top, report->top_tab);
    if (!sql_finish(report->store, error))
        return false;
    report->scope.clusters = (char **)clusters->pdata;
    report->scope.n_clusters = clusters->len;
    return failure_of(report) ? fail(error, "%s", failure_of(report)) : send_tables(report, error);
}

bool report_answer(struct store *store, const Query__Request *request,
                   const struct store_reader *reader, struct error *error)
{
    struct report report = {store, reader, *find_filter(request), .scope = QUERY__SCOPE__INIT,
                            .last_word = monotonic_ns()};
    const bool ok = add_tables(&report, request->report, error) && set_up(&report, error) &&
                    run(&report, error);

    top_destroy(report.top);
    EACH_TABLE (table, &report)
        tab_clear(&table->tab);
    return ok;
}
