/* Answers a request: first finds the ids of its jobs, then reads them in bunches into pages. */
#include "accounting/model/packing.h"
#include "accounting/store/book.h"
#include "accounting/store/filter.h"
#include "accounting/store/find.h"
#include "accounting/store/jobs.h"
#include "accounting/store/reel.h"
#include "accounting/store/report.h"

/* One statement reads the steps of all those jobs of a bunch that have few. */
enum { STEPS_AT_ONCE = 256, FEW_STEPS = 64 };

#define STEPS "SELECT job, step, {step details}, {step totals} FROM steps WHERE job"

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

/* The matches of one job. */
struct choice {
    const struct match *matches; /* those whose steps are yet to come */
    size_t count;
    int64_t job;
    bool whole;
    bool more_steps; /* are yet to be read */
    int64_t next_step;
    GByteArray *items; /* packed, and not yet in a page. NULL if the job is gone */
    GArray *gaps;      /* in those */
    struct reel *reel;
};

/* Where a step's records go among the items. */
struct gap {
    unsigned offset;
    int64_t step;
};

/* Takes the matches up to this step, and marks the selectors that name it. */
static bool mark_selectors(struct answer *answer, struct choice *choice, int64_t step)
{
    bool any = false;

    for (; choice->count > 0 && find_step(answer->request, choice->matches) <= step;
         choice->matches++, choice->count--) {
        any = find_step(answer->request, choice->matches) == step;
        if (any && choice->matches->selector != NO_SELECTOR)
            answer->matched[choice->matches->selector] = true;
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

/* Adds the step in the current row to the job's items, if it is wanted. */
static void take_step(struct answer *answer, struct choice *choice, struct statement *select)
{
    const Query__Depth depth = answer->request->depth;
    const int64_t number = sql_int(select);
    Query__Item item = QUERY__ITEM__INIT;
    Query__Step step = QUERY__STEP__INIT;
    struct entry entry;

    choice->next_step = number + 1;
    step.step_id = (uint32_t)number;
    step.named = mark_selectors(answer, choice, number);
    if (depth == QUERY__DEPTH__JOBS || !(step.named || choice->whole))
        return;
    read_entry(select, LEVEL_STEP, &entry);
    /* The views of records add up to the job's totals, so they have all its steps. */
    if (depth == QUERY__DEPTH__STEPS &&
        !filter_takes_step(find_filter(answer->request), &entry.details))
        return;
    step.details = &entry.details;
    step.totals = &entry.message;
    item.step = &step;
    packing_append_item(choice->items, &item);
    if (choice->reel->records > 0)
        g_array_append_vals(choice->gaps, &(struct gap){choice->items->len, number}, 1);
}

/* Makes the job in the current row its first item. Returns how many steps it has. */
static uint64_t take_job(struct answer *answer, struct choice *choice, struct statement *select)
{
    const Query__Depth depth = answer->request->depth;
    Query__Item item = QUERY__ITEM__INIT;
    Query__Job job = QUERY__JOB__INIT;
    struct entry entry;

    job.cluster = (char *)sql_text(select);
    job.raw_id = (uint32_t)sql_int(select);
    job.uid = (uint32_t)sql_int(select);
    job.has_purged = job.purged = sql_int(select) != 0;
    read_entry(select, LEVEL_JOB, &entry);
    job.whole = choice->whole = mark_selectors(answer, choice, WHOLE_JOB);
    job.details = &entry.details;
    job.totals = &entry.message;
    item.job = &job;
    choice->items = g_byte_array_new();
    choice->gaps = g_array_new(false, false, sizeof(struct gap));
    packing_append_item(choice->items, &item);
    /* A selector with a step counts as matched only if the step is there. */
    choice->more_steps = depth != QUERY__DEPTH__JOBS || choice->count > 0;
    /* Any records that a purged job still has are about to go. */
    if (depth == QUERY__DEPTH__RECORDS && !job.purged)
        choice->reel->records = entry.totals.tally[TALLY_RECORDS];
    return entry.totals.tally[TALLY_STEPS];
}

static void read_bunch(struct answer *answer, struct choice *bunch, size_t count)
{
    int64_t ids[SQL_BUNCH];
    int64_t small[SQL_BUNCH];
    size_t small_count = 0;

    for (size_t i = 0; i < count; i++)
        ids[i] = bunch[i].job;
    struct statement *select =
        sql_start_bunch(answer->store,
                        "SELECT id, cluster, raw_id, uid, stage >= " STAGE_SEALED ","
                        " {job details}, {job totals} FROM jobs WHERE id" SQL_IN_BUNCH,
                        ids, count);
    while (sql_row(select)) {
        struct choice *const choice = &bunch[sql_index(select, ids)];
        if (take_job(answer, choice, select) <= FEW_STEPS && choice->more_steps) {
            small[small_count++] = choice->job;
            choice->more_steps = false;
        }
    }
    if (small_count == 0)
        return;
    select = sql_start_bunch(answer->store, STEPS SQL_IN_BUNCH " ORDER BY job, step", small,
                             small_count);
    while (sql_row(select))
        take_step(answer, &bunch[sql_index(select, ids)], select);
}

static void read_steps(struct answer *answer, struct choice *choice)
{
    struct statement *const select =
        SQL(answer->store, STEPS " = ? AND step >= ? ORDER BY step LIMIT ?", choice->job,
            choice->next_step, STEPS_AT_ONCE);
    int got = 0;

    for (; sql_row(select); got++)
        take_step(answer, &choice[sql_index(select, &choice->job)], select);
    choice->more_steps = got == STEPS_AT_ONCE && (choice->whole || choice->count > 0);
}

static void add_records(struct answer *answer, struct reel *reel, int64_t step)
{
    Query__Item item = QUERY__ITEM__INIT;

    item.has_record = true;
    for (GBytes *blob; make_room(answer) && (blob = reel_next(answer->store, reel, step));
         g_bytes_unref(blob)) {
        item.record.data = (uint8_t *)g_bytes_get_data(blob, &item.record.len);
        packing_append_item(answer->page, &item);
    }
}

/* Moves the job's items to pages, with the records in their gaps. */
static void add_items(struct answer *answer, const struct choice *choice)
{
    unsigned done = 0;

    for (unsigned i = 0; i < choice->gaps->len; i++) {
        const struct gap gap = g_array_index(choice->gaps, struct gap, i);
        g_byte_array_append(answer->page, choice->items->data + done, gap.offset - done);
        add_records(answer, choice->reel, gap.step);
        done = gap.offset;
    }
    g_byte_array_append(answer->page, choice->items->data + done, choice->items->len - done);
    g_byte_array_set_size(choice->items, 0);
    g_array_set_size(choice->gaps, 0);
}

static void add_job(struct answer *answer, struct choice *choice)
{
    for (bool more = choice->items; more && make_room(answer); more = choice->more_steps) {
        if (choice->more_steps)
            read_steps(answer, choice);
        add_items(answer, choice);
    }
    g_clear_pointer(&choice->items, g_byte_array_unref);
    g_clear_pointer(&choice->gaps, g_array_unref);
    reel_clear(choice->reel);
}

static void add_jobs(struct answer *answer, const GArray *found)
{
    const struct match *const matches = (const void *)found->data;

    for (size_t i = 0; i < found->len && !answer->failed;) {
        struct choice bunch[SQL_BUNCH];
        struct reel reels[SQL_BUNCH];
        size_t count = 0;
        for (; i < found->len && count < SQL_BUNCH; count++) {
            const int64_t job = matches[i].job;
            reels[count] = (struct reel){.job = job};
            bunch[count] = (struct choice){&matches[i], .job = job, .next_step = INT64_MIN,
                                           .reel = &reels[count]};
            for (; i < found->len && matches[i].job == job; i++)
                bunch[count].count++;
        }
        read_bunch(answer, bunch, count);
        reels_read_ahead(answer->store, reels, count);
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
