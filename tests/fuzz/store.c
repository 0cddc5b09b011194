/* What the store and the commands read: records, queries and pages of answers. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "accounting/cli/diagnosis/diagnose.h"
#include "accounting/cli/diagnosis/pages.h"
#include "accounting/cli/diagnosis/survey.h"
#include "accounting/model/jobid.h"
#include "accounting/model/packing.h"
#include "accounting/report/calendar.h"
#include "accounting/store/blob.h"
#include "accounting/store/book.h"
#include "common/hash.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/made_up.h"

#define CLUSTER "local"

static const struct made_up examples[] = {
    {.job = 42, .start = 1700000000, .ranks = 2, .sent = 100, .window = 4, .mpi_time = 1},
    {.job = 42,
     .start = 1700000000,
     .step = 1,
     .ranks = 3,
     .run_size = 4,
     .nodes = 2,
     .plain_tasks = 1,
     .sent = 9000,
     .window = 9,
     .mpi_time = 8,
     .detail = true,
     .snapshot = true},
    {.job = 43, .start = 1700090000, .uid = 1000, .ranks = 1, .window = 1, .sampled = true},
};

/* While this is set, it is the answer to every request. */
static GBytes *given_page;

bool __real_source_query(const char *path, const Query__Request *request,
                         const struct store_reader *reader, struct error *error);
__typeof__(__real_source_query) __wrap_source_query;

bool __wrap_source_query(const char *path, const Query__Request *request,
                         const struct store_reader *reader, struct error *error)
{
    if (given_page)
        return reader->take_page(reader->context, g_bytes_get_data(given_page, NULL),
                                 g_bytes_get_size(given_page), error);
    g_assert_true(path && g_str_has_prefix(path, fuzz_directory));
    return __real_source_query(path, request, reader, error);
}

static void show_live(const struct show *show)
{
    struct survey survey = {show, .with_records = true, .by_step = true};
    struct error error;
    const bool ok = fuzz_outcome(survey_run(&survey, &error), &error);

    for (unsigned i = 0; ok && i < survey.profiles->len; i++)
        page_live(stdout, survey.profiles->pdata[i]);
    survey_clear(&survey);
}

/* All the ways would take too long, so the input's hash chooses one. */
static void show_job(const char *path, const uint8_t *input, size_t size)
{
    const uint64_t choice = hash_bytes(HASH_SEED, input, size) >> 8;
    const enum view view = choice / 2 % (VIEW_COUNT + 4);
    struct error error;
    struct show show;

    show_init(&show);
    show.db = path;
    g_assert_true(jobid_parse_list("42", show.selectors, &error));
    if (view < VIEW_COUNT) {
        show.view = view;
        show.preset = PRESET_LONG;
        show.style.layout = choice % 2 ? LAYOUT_JSON : LAYOUT_TABLE;
        fuzz_outcome(show_run(&show, stdout, &error), &error);
    } else if (view == VIEW_COUNT) {
        show_live(&show);
    } else {
        const struct diagnosis all = {true, true, choice % 2, "-"};
        fuzz_outcome(diagnose(&all, &show, stdout, &error), &error);
    }
    show_clear(&show);
}

/* Returns whether the record could be parsed. */
static bool add_record(struct store *store, const uint8_t *record, size_t size)
{
    struct error error;

    store_begin(store);
    const bool parsed = fuzz_outcome(store_add(store, CLUSTER, record, size, &error), &error);
    if (!store_commit(store, &error))
        g_error("%s", error.text);
    return parsed;
}

/* The same, and its job gets a state and an end. */
static bool add_job(struct store *store, const uint8_t *record, size_t size)
{
    const struct local_job job = {"name", "user", .state = "COMPLETED"};
    const bool parsed = add_record(store, record, size);
    struct error error;

    if (parsed && !store_add_local(store, &job, record, size, &error))
        g_error("%s", error.text);
    return parsed;
}

static void book(struct store *store)
{
    struct error error;
    uint64_t count = 0;

    if (!store_book(store, CLUSTER, 1700050000, 10, &count, &error))
        g_error("%s", error.text);
}

static struct store *new_store(const char *path)
{
    struct error error;

    unlink(path);
    struct store *const store = store_create(path, STORE_LOCAL, &error);
    g_assert_nonnull(store);
    return store;
}

static bool ignore_page(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const uint8_t *data,
                        G_GNUC_UNUSED size_t size, G_GNUC_UNUSED struct error *error)
{
    return true;
}

/* The same record as another step and as another job. Sums over them must not spoil a report. */
static void report_on_twins(struct store *store, const uint8_t *record, size_t size,
                            const char *key)
{
    static const uint8_t later_fields[][2] = {{6 << 3, 7}, {4 << 3, 7}};
    Query__Request request = QUERY__REQUEST__INIT;
    Query__Filter filter = QUERY__FILTER__INIT;
    Query__Report report = QUERY__REPORT__INIT;
    struct error error;

    for (size_t i = 0; i < G_N_ELEMENTS(later_fields); i++) {
        g_autoptr(GByteArray) twin =
            g_byte_array_append(g_byte_array_new(), record, (unsigned)size);
        g_byte_array_append(twin, later_fields[i], sizeof *later_fields);
        add_record(store, twin->data, twin->len);
    }
    book(store);
    filter.since = FUZZ_NOW - 3 * 24 * 3600;
    filter.until = FUZZ_NOW;
    report.keys = (char **)&key;
    report.n_keys = 1;
    request.filter = &filter;
    request.report = &report;
    if (!store_query(store, &request, &(struct store_reader){.take_page = ignore_page}, &error))
        g_error("%s", error.text);
}

bool fuzz_store_record(const uint8_t *record, size_t size)
{
    static const char *const keys[] = {"cluster", "program", "node", "function"};
    static char *empty;
    static size_t empty_size;
    g_autofree char *path = g_build_filename(fuzz_directory, "one.db", NULL);
    struct error error;

    if (!empty) {
        store_destroy(new_store(path));
        g_assert_true(g_file_get_contents(path, &empty, &empty_size, NULL));
    }
    g_free(fuzz_file("one.db", empty, empty_size));
    struct store *const store = store_create(path, STORE_LOCAL, &error);
    const bool stored = add_job(store, record, size);
    const uint64_t choice = (hash_bytes(HASH_SEED, record, size) >> 32) % 8;
    if (stored && choice < G_N_ELEMENTS(keys))
        report_on_twins(store, record, size, keys[choice]);
    store_destroy(store);
    if (stored)
        show_job(path, record, size);
    return stored;
}

const char *fuzz_filled_store(void)
{
    static char *path;

    if (path)
        return path;
    path = g_build_filename(fuzz_directory, "filled.db", NULL);
    struct store *const store = new_store(path);
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autoptr(GBytes) record = made_up_pack(&examples[i]);
        g_assert_true(add_job(store, g_bytes_get_data(record, NULL), g_bytes_get_size(record)));
    }
    book(store);
    store_destroy(store);
    return path;
}

static void sow_records(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autoptr(GBytes) record = made_up_pack(&examples[i]);
        fuzz_sow(g_bytes_get_data(record, NULL), g_bytes_get_size(record));
    }
}

static void run_record(const uint8_t *data, size_t size)
{
    fuzz_store_record(data, size);
}

static void sow_blobs(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autoptr(GBytes) packed = made_up_pack(&examples[i]);
        Record__Node *const record =
            record__node__unpack(NULL, g_bytes_get_size(packed), g_bytes_get_data(packed, NULL));
        g_autoptr(GBytes) blob = blob_pack(record);
        g_autoptr(GBytes) plain = packing_expand(g_bytes_get_data(blob, NULL),
                                                 g_bytes_get_size(blob), BLOB_MAX_PLAIN_SIZE);
        fuzz_sow(g_bytes_get_data(plain, NULL), g_bytes_get_size(plain));
        record_destroy(record);
    }
}

/* Returns the record that the blob holds, packed, or NULL. *again is a new blob of that record. */
static GByteArray *open_blob(GBytes *blob, GBytes **again)
{
    Record__Node *record;
    struct error error;

    if (!fuzz_outcome(
            blob_unpack(g_bytes_get_data(blob, NULL), g_bytes_get_size(blob), &record, &error),
            &error))
        return NULL;
    GByteArray *const packed = g_byte_array_new();
    packing_append(packed, &record->base);
    *again = blob_pack(record);
    record_destroy(record);
    return packed;
}

/* The input is a blob before compression. Its record stays the same when it is stored again. */
static void run_blob(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) first = packing_compress(data, size);
    g_autoptr(GBytes) second = NULL;
    g_autoptr(GBytes) third = NULL;
    g_autoptr(GByteArray) before = open_blob(first, &second);
    g_autoptr(GByteArray) after = before ? open_blob(second, &third) : NULL;

    g_assert_true(!before || (after && after->len == before->len &&
                              memcmp(after->data, before->data, after->len) == 0));
}

static bool is_root_s(G_GNUC_UNUSED void *context, uint32_t uid, G_GNUC_UNUSED const char *account)
{
    return uid == 0;
}

static bool check_page(G_GNUC_UNUSED void *context, const uint8_t *data, size_t size,
                       G_GNUC_UNUSED struct error *error)
{
    Query__Page *const page = query__page__unpack(NULL, size, data);

    g_assert_nonnull(page);
    for (size_t i = 0; i < page->n_items; i++)
        g_assert_true(!page->items[i]->job || page->items[i]->job->uid == 0);
    query__page__free_unpacked(page, NULL);
    return true;
}

static void ask(const Query__Request *request, const struct store_reader *reader)
{
    static struct store *store;
    struct error error;

    if (!store)
        store = store_create(fuzz_filled_store(), STORE_READ, &error);
    fuzz_outcome(store_query(store, request, reader, &error), &error);
}

bool fuzz_period_is_short(const Query__Filter *filter)
{
    return filter && CLAMP(filter->until, 0, CALENDAR_END) - CLAMP(filter->since, 0, CALENDAR_END) <
                         INT64_C(100) * 24 * 3600;
}

/* No request gets a job that its user may not see. */
static void run_query(const uint8_t *data, size_t size)
{
    Query__Request *const request = query__request__unpack(NULL, size, data);

    if (request && (!request->report || fuzz_period_is_short(request->filter)))
        ask(request, &(struct store_reader){is_root_s, check_page, .cluster = CLUSTER});
    query__request__free_unpacked(request, NULL);
}

static void sow_queries(void)
{
    static const char *const keys[] = {"user", "day", "month",   "program",
                                       "node", "job", "function"};
    Query__Request request = QUERY__REQUEST__INIT;
    Query__Selector selector = QUERY__SELECTOR__INIT;
    Query__Filter filter = QUERY__FILTER__INIT;
    Query__Report report = QUERY__REPORT__INIT;
    Query__Keys further = QUERY__KEYS__INIT;

    request.depth = QUERY__DEPTH__RECORDS;
    selector.job_id = 42;
    request.selectors = (Query__Selector *[]){&selector};
    for (request.n_selectors = 2; request.n_selectors-- > 0;)
        fuzz_sow_message(&request.base);
    request.n_selectors = 0;
    filter.has_since = filter.has_until = true;
    filter.since = 1699000000;
    filter.until = 1701000000;
    request.filter = &filter;
    request.report = &report;
    report.n_keys = 2;
    report.has_top_jobs = true;
    report.top_jobs = 2;
    report.further = (Query__Keys *[]){&further};
    further.words = (char **)keys;
    further.n_words = 1;
    for (size_t i = 0; i + 1 < G_N_ELEMENTS(keys); i++) {
        report.n_further = i % 2;
        report.keys = (char **)&keys[i];
        fuzz_sow_message(&request.base);
    }
}

static bool sow_page(G_GNUC_UNUSED void *context, const uint8_t *data, size_t size,
                     G_GNUC_UNUSED struct error *error)
{
    fuzz_sow(data, size);
    return true;
}

static void sow_pages(void)
{
    Query__Request request = QUERY__REQUEST__INIT;

    for (request.depth = QUERY__DEPTH__JOBS; request.depth <= QUERY__DEPTH__RECORDS;
         request.depth++)
        ask(&request, &(struct store_reader){.take_page = sow_page});
}

static void run_page(const uint8_t *data, size_t size)
{
    given_page = g_bytes_new_static(data, size);
    show_job(NULL, data, size);
    g_clear_pointer(&given_page, g_bytes_unref);
}

const struct target store_targets[] = {
    {"record", run_record, .sow = sow_records, .message = &record__node__descriptor},
    {"blob", run_blob, .sow = sow_blobs},
    {"query", run_query, .sow = sow_queries, .message = &query__request__descriptor},
    {"page", run_page, .sow = sow_pages, .message = &query__page__descriptor},
    {0},
};
