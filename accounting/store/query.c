/* Answers a request: first finds the ids of its jobs, then reads them in bunches into pages. */
#include "accounting/store/book.h"
#include "accounting/store/filter.h"
#include "accounting/store/find.h"
#include "accounting/store/jobs.h"
#include "accounting/store/packing.h"
#include "accounting/store/records.h"
#include "accounting/store/report.h"

enum { STEPS_AT_ONCE = 256, RECORDS_AT_ONCE = 64 };

/* Each statement is a round trip to MariaDB, so one reads a bunch of jobs, and another the steps of
 * those that have few. */
enum { BUNCH = 32, FEW_STEPS = 64 };
#define EIGHT "?, ?, ?, ?, ?, ?, ?, ?"
#define IN_BUNCH " IN (" EIGHT ", " EIGHT ", " EIGHT ", " EIGHT ")"

struct answer {
    struct store *store;
    const Query__Request *request;
    const struct store_reader *reader;
    GByteArray *page;
    bool *matched; /* by selector */
    bool failed;
    struct error *error;
};

static void send_page(struct answer *answer)
{
    const struct store_reader *const reader = answer->reader;
    GByteArray *const page = answer->page;

    if (!answer->failed)
        answer->failed = !sql_finish(answer->store, answer->error) ||
                         !reader->take_page(reader->context, page->data, page->len, answer->error);
    g_byte_array_set_size(page, 0);
}

/* Call this only while no statement is running. */
static bool make_room(struct answer *answer)
{
    if (answer->page->len >= PACKING_PAGE_SIZE) {
        send_page(answer);
        if (!answer->failed)
            sql_begin_reading(answer->store);
    }
    return !answer->failed;
}

static void add_record(struct answer *answer, int64_t row)
{
    g_autoptr(GBytes) blob = records_load_blob(answer->store, row);
    Query__Item item = QUERY__ITEM__INIT;

    if (!blob)
        return;
    item.has_record = true;
    item.record.data = (uint8_t *)g_bytes_get_data(blob, &item.record.len);
    packing_append_item(answer->page, &item);
}

/* A record's row can change between pages, so they go by their nodes. */
static void add_records(struct answer *answer, int64_t job, int64_t step)
{
    g_autoptr(GString) next = g_string_new("");

    for (bool more = true; more && make_room(answer);) {
        g_autofree char *from = g_strdup(next->str);
        struct statement *const select = sql_bind_text(
            SQL(answer->store,
                "SELECT node, id FROM records WHERE job = ? AND step = ? AND node >= ?"
                " ORDER BY node LIMIT ?",
                job, step),
            from);
        sql_bind_int(select, RECORDS_AT_ONCE);
        for (int got = 0; got < RECORDS_AT_ONCE && answer->page->len < PACKING_PAGE_SIZE &&
                          (more = sql_row(select));
             got++) {
            g_string_printf(next, "%s\1", sql_text(select));
            add_record(answer, sql_int(select));
        }
        sql_stop(select);
    }
}

/* The matches of one job. */
struct choice {
    const struct match *matches;
    size_t count;
    int64_t job;
    bool whole;
    bool purged;       /* any records that it still has are about to go */
    bool has_steps;    /* among its items */
    GByteArray *items; /* packed; NULL if the job is gone */
};

static const Query__Selector *selector_of(const struct answer *answer, const struct match *match)
{
    return match->selector == NO_SELECTOR ? NULL : answer->request->selectors[match->selector];
}

/* Marks the selectors that ask for this step, or with NULL for the whole job. */
static bool mark_selectors(struct answer *answer, const struct choice *choice, const uint32_t *step)
{
    bool any = false;

    for (size_t i = 0; i < choice->count; i++) {
        const Query__Selector *const selector = selector_of(answer, &choice->matches[i]);
        const bool has_step = selector && selector->has_step_id;
        if (step ? !has_step || selector->step_id != *step : has_step)
            continue;
        any = true;
        if (selector)
            answer->matched[choice->matches[i].selector] = true;
    }
    return any;
}

/* The details and totals of a job or step, as parts of a message. */
struct entry {
    Query__Details details;
    struct totals totals;
    Query__Totals message;
    Record__Values values;
};

static void read_entry(struct statement *select, enum level level, struct entry *entry)
{
    columns_read_details(select, level, &entry->details);
    columns_read_totals(select, &entry->totals);
    totals_to_message(&entry->totals, &entry->message, &entry->values);
}

/* Adds the step in the current row, if it is wanted. */
static bool add_step(struct answer *answer, const struct choice *choice, struct statement *select,
                     uint32_t step_id, GByteArray *page)
{
    Query__Item item = QUERY__ITEM__INIT;
    Query__Step step = QUERY__STEP__INIT;
    struct entry entry;

    step.step_id = step_id;
    step.named = mark_selectors(answer, choice, &step_id);
    if (answer->request->depth == QUERY__DEPTH__JOBS || !(step.named || choice->whole))
        return false;
    read_entry(select, LEVEL_STEP, &entry);
    /* The views of records add up to the job's totals, so they have all its steps. */
    if (answer->request->depth == QUERY__DEPTH__STEPS &&
        !filter_takes_step(find_filter(answer->request), &entry.details))
        return false;
    step.details = &entry.details;
    step.totals = &entry.message;
    item.step = &step;
    packing_append_item(page, &item);
    return true;
}

static void add_steps(struct answer *answer, const struct choice *choice)
{
    const int64_t most = answer->request->depth == QUERY__DEPTH__RECORDS ? 1 : STEPS_AT_ONCE;
    int64_t step = INT64_MIN;

    /* The statement starts afresh after each interruption. */
    for (bool more = true; more && make_room(answer);) {
        struct statement *const select = SQL(answer->store,
                                             "SELECT step, {step details}, {step totals} FROM steps"
                                             " WHERE job = ? AND step > ? ORDER BY step LIMIT ?",
                                             choice->job, step, most);
        bool wants_records = false;
        for (int64_t got = 0; got < most && !wants_records &&
                              answer->page->len < PACKING_PAGE_SIZE && (more = sql_row(select));
             got++) {
            step = sql_int(select);
            wants_records = add_step(answer, choice, select, (uint32_t)step, answer->page) &&
                            answer->request->depth == QUERY__DEPTH__RECORDS;
        }
        sql_stop(select);
        if (wants_records && !choice->purged)
            add_records(answer, choice->job, step);
    }
}

static void add_job_row(struct answer *answer, struct choice *choice, struct statement *select)
{
    Query__Item item = QUERY__ITEM__INIT;
    Query__Job job = QUERY__JOB__INIT;
    struct entry entry;

    job.cluster = (char *)sql_text(select);
    job.raw_id = (uint32_t)sql_int(select);
    job.uid = (uint32_t)sql_int(select);
    job.has_purged = job.purged = choice->purged = sql_int(select) != 0;
    read_entry(select, LEVEL_JOB, &entry);
    job.whole = choice->whole = mark_selectors(answer, choice, NULL);
    job.details = &entry.details;
    job.totals = &entry.message;
    item.job = &job;
    choice->items = g_byte_array_new();
    packing_append_item(choice->items, &item);
    choice->has_steps = answer->request->depth == QUERY__DEPTH__STEPS &&
                        entry.totals.tally[TALLY_STEPS] <= FEW_STEPS;
}

/* The choice of a job that a statement has returned. */
static struct choice *choice_of(struct choice *bunch, int64_t job)
{
    while (bunch->job != job)
        bunch++;
    return bunch;
}

static void read_bunch(struct answer *answer, struct choice *bunch, size_t count)
{
    int64_t ids[BUNCH] = {0}; /* no job has the id 0 */
    bool any_steps = false;

    for (size_t i = 0; i < count; i++)
        ids[i] = bunch[i].job;
    struct statement *select = sql_bind_ints(
        sql_start(answer->store, "SELECT id, cluster, raw_id, uid, stage >= " STAGE_SEALED ","
                                 " {job details}, {job totals} FROM jobs WHERE id" IN_BUNCH),
        ids, BUNCH);
    while (sql_row(select))
        add_job_row(answer, choice_of(bunch, sql_int(select)), select);

    for (size_t i = 0; i < count; i++) {
        ids[i] = bunch[i].has_steps ? bunch[i].job : 0;
        any_steps |= bunch[i].has_steps;
    }
    if (!any_steps)
        return;
    select = sql_bind_ints(sql_start(answer->store,
                                     "SELECT job, step, {step details}, {step totals} FROM steps"
                                     " WHERE job" IN_BUNCH " ORDER BY job, step"),
                           ids, BUNCH);
    while (sql_row(select)) {
        const struct choice *const choice = choice_of(bunch, sql_int(select));
        add_step(answer, choice, select, (uint32_t)sql_int(select), choice->items);
    }
}

static void add_job(struct answer *answer, struct choice *choice)
{
    g_autoptr(GByteArray) items = choice->items;

    if (!items || !make_room(answer))
        return;
    g_byte_array_append(answer->page, items->data, items->len);
    /* A selector with a step counts as matched only if the step is there. */
    if (!choice->has_steps &&
        (answer->request->depth != QUERY__DEPTH__JOBS || !choice->whole || choice->count > 1))
        add_steps(answer, choice);
}

static void add_jobs(struct answer *answer, const GArray *found)
{
    const struct match *const matches = (const void *)found->data;

    for (size_t i = 0; i < found->len && !answer->failed;) {
        struct choice bunch[BUNCH] = {0};
        size_t count = 0;
        for (; i < found->len && count < BUNCH; count++) {
            bunch[count] = (struct choice){.matches = &matches[i], .job = matches[i].job};
            for (; i < found->len && matches[i].job == bunch[count].job; i++)
                bunch[count].count++;
        }
        read_bunch(answer, bunch, count);
        for (size_t j = 0; j < count; j++)
            add_job(answer, &bunch[j]);
    }
}

static void add_unmatched(struct answer *answer)
{
    Query__Item item = QUERY__ITEM__INIT;

    item.has_unmatched = true;
    for (item.unmatched = 0; item.unmatched < answer->request->n_selectors; item.unmatched++)
        if (!answer->matched[item.unmatched])
            packing_append_item(answer->page, &item);
}

bool store_query(struct store *store, const Query__Request *request,
                 const struct store_reader *reader, struct error *error)
{
    if (request->report)
        return report_answer(store, request, reader, error);
    g_autoptr(GByteArray) page = g_byte_array_sized_new(PACKING_PAGE_SIZE);
    bool *const matched = g_new0(bool, request->n_selectors + 1);
    struct answer answer = {store, request, reader, page, matched, .error = error};

    sql_begin_reading(store);
    g_autoptr(GArray) matches = find_jobs(store, request, reader);
    add_jobs(&answer, matches);
    add_unmatched(&answer);
    send_page(&answer);
    g_free(matched);
    return !answer.failed;
}
