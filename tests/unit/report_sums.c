/* Every report equals the plain sum over mpiacct's own rows, whatever has been booked or purged. */
#include <math.h>
#include <string.h>
#include <time.h>

#include "accounting/cli/report/figures.h"
#include "accounting/cli/report/reports.h"
#include "accounting/store/upkeep.h"
#include "tests/unit/history.h"
#include "tests/unit/scratch_store.h"

/* Berlin's clocks go back on 25 October. The history runs from 24 September to 3 November. */
#define ZONE "Europe/Berlin"
enum {
    DAY = 86400,
    FIRST = 1790200800,
    LAST = FIRST + 41 * DAY,
    JOBS = 40,
    PURGE_AT = FIRST + 33 * DAY
};

#define AMOUNTS_OF_CALLS "Calls,Messages,Sent,Received,MPITime"
#define AMOUNTS_OF_NODES AMOUNTS_OF_CALLS ",RankTime,UserCPU,MPICoreTimeRaw,LostCoreTimeRaw"
#define AMOUNTS_OF_JOBS AMOUNTS_OF_NODES ",CPUTimeRAW"
#define KEYS_OF_JOBS "User,Account,Partition,QOS,Program,MPILibrary"

/* One row of mpiacct: its texts and whole numbers by field, and the times of its job. */
struct fact {
    GHashTable *texts;
    struct span life;
};

static GPtrArray *facts[VIEW_COUNT];
static uint64_t seed;

static void set_text(GHashTable *texts, const char *name, char *text)
{
    g_hash_table_insert(texts, g_strdup(name), text);
}

static const char *text_of(GHashTable *texts, const char *name)
{
    const char *const text = g_hash_table_lookup(texts, name);

    return text ? text : "";
}

/* Times are microseconds, so that nothing is rounded. */
static void read_fields(GHashTable *texts, const char *list, const struct row *row,
                        const struct field_table *table)
{
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(struct column));
    struct error error;

    assert_true(fields_parse_in(table, list, columns, &error));
    for (unsigned i = 0; i < columns->len; i++) {
        const struct field *const field = g_array_index(columns, struct column, i).field;
        struct value value;
        if (field_get(field, row, &value))
            set_text(texts, field->name,
                     value.kind == VALUE_TEXT
                         ? g_strdup(value.text)
                         : g_strdup_printf("%" G_GUINT64_FORMAT, value.number));
    }
}

static void keep_row(const struct row *row, void *context)
{
    const enum view view = *(const enum view *)context;
    const Query__Details *const details = row->job->details;
    struct fact *const fact = g_new(struct fact, 1);
    struct row job = {.job = row->job};

    totals_from_message(&job.totals, row->job->totals);
    fact->texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    read_fields(fact->texts, "JobID," KEYS_OF_JOBS, &job, &job_fields);
    read_fields(fact->texts,
                view == VIEW_JOBS    ? AMOUNTS_OF_JOBS
                : view == VIEW_NODES ? AMOUNTS_OF_NODES ",Node"
                                     : AMOUNTS_OF_CALLS ",Function,Size",
                row, &job_fields);
    if (!details->user_name)
        set_text(fact->texts, "User", g_strdup_printf("%u", row->job->uid));
    for (int64_t least = 4; least <= details->alloc_cpus; least *= 2)
        set_text(fact->texts, "JobSize", g_strdup_printf("%d-%d", (int)least, 2 * (int)least - 1));
    /* Noise tells apart the jobs that share an id. */
    set_text(fact->texts, "Mark",
             g_strdup_printf("%" G_GUINT64_FORMAT, job.totals.metrics.value[METRIC_USER_CPU]));
    set_text(fact->texts, "UID", g_strdup_printf("%u", row->job->uid));
    fact->life = details->has_start_time
                     ? (struct span){details->start_time, details->end_time}
                     : (struct span){(int64_t)job.totals.tally[TALLY_FIRST_US] / 1000000,
                                     (int64_t)job.totals.tally[TALLY_LAST_US] / 1000000};
    fact->life.end = MAX(fact->life.end, fact->life.start + 1);
    set_text(fact->texts, "Start", g_strdup_printf("%d", (int)fact->life.start));
    g_ptr_array_add(facts[view], fact);
}

static void destroy_fact(void *fact)
{
    g_hash_table_unref(((struct fact *)fact)->texts);
    g_free(fact);
}

/* As mpiacct -aXD does, alone and with --nodes and --sizes. */
static void read_facts(void)
{
    static const enum view views[] = {VIEW_JOBS, VIEW_NODES, VIEW_SIZES};
    struct error error;

    for (size_t i = 0; i < G_N_ELEMENTS(views); i++) {
        g_autofree char *ignored = NULL;
        size_t size;
        FILE *const file = open_memstream(&ignored, &size);
        struct show show;
        g_clear_pointer(&facts[views[i]], g_ptr_array_unref);
        facts[views[i]] = g_ptr_array_new_with_free_func(destroy_fact);
        show_init(&show);
        show.db = scratch.path;
        show.view = views[i];
        show.allocations = show.duplicates = true;
        show.style.layout = LAYOUT_CSV;
        show.visit = keep_row;
        show.context = (void *)&views[i];
        assert_true(show_run(&show, file, &error));
        show_clear(&show);
        fclose(file);
    }
}

struct check {
    const char *report;
    const char *by;
    const char *keys; /* the same as fields */
    enum view view;
    const char *amounts;
    const char *filter[3]; /* a word, and the field and value that it means */
};

/* By the C library's calendar, where the product uses GLib's. */
static int64_t next_midnight(int64_t time, GHashTable *texts)
{
    struct tm day;
    char name[16];

    localtime_r(&(time_t){time}, &day);
    strftime(name, sizeof name, "%F", &day);
    set_text(texts, "Day", g_strdup(name));
    set_text(texts, "Month", g_strndup(name, strlen("2026-10")));
    day = (struct tm){
        .tm_year = day.tm_year, .tm_mon = day.tm_mon, .tm_mday = day.tm_mday + 1, .tm_isdst = -1};
    return mktime(&day);
}

static char *join(GHashTable *texts, const char *list)
{
    g_auto(GStrv) names = g_strsplit(list, ",", 0);
    GString *const joined = g_string_new("");

    for (char **name = names; *name; name++)
        g_string_append_printf(joined, "%s|", text_of(texts, *name));
    return g_string_free(joined, false);
}

static uint64_t number_of(GHashTable *texts, const char *name)
{
    return strtoull(text_of(texts, name), NULL, 10);
}

static void add_number(GHashTable *texts, const char *name, uint64_t number)
{
    set_text(texts, name, g_strdup_printf("%" G_GUINT64_FORMAT, number_of(texts, name) + number));
}

static void add_day(const struct check *check, GHashTable *sums, GHashTable *counted,
                    const struct fact *fact, struct span day)
{
    g_auto(GStrv) names = g_strsplit(check->amounts, ",", 0);
    g_autofree char *key = join(fact->texts, check->keys);
    g_autofree char *job = join(fact->texts, "JobID,Mark");
    const wide length = fact->life.end - fact->life.start;

    if (!g_hash_table_contains(sums, key))
        g_hash_table_insert(sums, g_strdup(key),
                            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free));
    GHashTable *const sum = g_hash_table_lookup(sums, key);
    add_number(sum, "Jobs", (uint64_t)g_hash_table_add(counted, g_strconcat(key, job, NULL)));
    for (char **name = names; *name; name++) {
        const wide whole = number_of(fact->texts, *name);
        if (g_hash_table_contains(fact->texts, *name))
            add_number(sum, *name,
                       (uint64_t)(whole * (day.end - fact->life.start) / length -
                                  whole * (day.start - fact->life.start) / length));
    }
}

static GHashTable *add_up(const struct check *check, struct span period)
{
    GHashTable *const sums =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    g_autoptr(GHashTable) counted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (unsigned i = 0; i < facts[check->view]->len; i++) {
        const struct fact *const fact = facts[check->view]->pdata[i];
        const int64_t end = MIN(fact->life.end, period.end);
        if (check->filter[0] &&
            !g_str_equal(text_of(fact->texts, check->filter[1]), check->filter[2]))
            continue;
        for (struct span day = {.end = MAX(fact->life.start, period.start)}; day.end < end;) {
            const int64_t midnight = next_midnight(day.end, fact->texts);
            day = (struct span){day.end, MIN(midnight, end)};
            add_day(check, sums, counted, fact, day);
        }
    }
    return sums;
}

/* Nodes with no record have a row for their core-hours, and waste has none for who lost nothing. */
static bool is_idle(const struct check *check, GHashTable *texts)
{
    g_autofree char *amounts = join(texts, check->amounts);

    if (g_str_equal(check->report, "waste"))
        return number_of(texts, "LostCoreTimeRaw") == 0;
    return check->view != VIEW_JOBS && !strpbrk(amounts, "123456789");
}

static void assert_ratio(const struct line *line, GHashTable *sum)
{
    struct error error;
    struct value value;

    if (number_of(sum, "RankTime") == 0)
        return;
    assert_true(field_get(fields_find(&report_fields, "MPIPct", &error),
                          &(struct row){.line = line}, &value));
    assert_true(fabs(value.real - MIN(100, 100 * ratio(number_of(sum, "MPITime"),
                                                       number_of(sum, "RankTime")))) < 1e-9);
}

/* Returns the number of rows. */
static unsigned compare(const struct check *check, struct span period)
{
    g_autofree char *start = g_strdup_printf("start=uts%d", (int)period.start);
    g_autofree char *end = g_strdup_printf("end=uts%d", (int)period.end);
    g_autofree char *filter = g_strconcat(check->filter[0], "=", check->filter[2], NULL);
    g_autofree char *fields = g_strconcat(check->keys, ",", check->amounts, NULL);
    g_autoptr(GHashTable) sums = add_up(check, period);
    struct question question;
    struct error error = {""};
    unsigned count = 0;

    question_init(&question);
    question.db = scratch.path;
    assert_true(
        question_take_words(&question, (char *[]){start, end, filter, NULL}, time(NULL), &error));
    /* Tables that are made together must not affect each other. */
    const struct table_order tables[] = {
        reports_order("usage", "day", 0),
        reports_order("sizes", "month", 0),
        reports_order("waste", g_str_equal(check->by, "job") ? "qos" : "job", 3),
        reports_order(check->report, check->by, 1000),
    };
    const size_t first = random_below(&seed, 4) == 0 ? 0 : G_N_ELEMENTS(tables) - 1;
    g_autoptr(GPtrArray) results =
        reports_make(&question, tables + first, G_N_ELEMENTS(tables) - first, &error);
    assert_string_equal(results ? "" : error.text, "");
    const struct result *const result = results->pdata[results->len - 1];
    for (unsigned i = 0; i < result->lines->len; i++) {
        g_autoptr(GHashTable) got = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        read_fields(got, fields, &(struct row){.line = result->lines->pdata[i]}, &report_fields);
        if (is_idle(check, got))
            continue;
        g_autofree char *key = join(got, check->keys);
        GHashTable *const sum = g_hash_table_lookup(sums, key);
        assert_non_null(sum);
        g_autofree char *reported = join(got, check->amounts);
        g_autofree char *expected = join(sum, check->amounts);
        if (!g_str_equal(reported, expected))
            print_error("%s by=%s %s %s, row %s of %s\n", check->report, check->by, start, end, key,
                        check->amounts);
        assert_string_equal(reported, expected);
        assert_ratio(result->lines->pdata[i], sum);
        g_hash_table_remove(sums, key);
        count++;
    }
    g_autoptr(GList) left = g_hash_table_get_values(sums);
    for (const GList *item = left; item; item = item->next)
        assert_true(is_idle(check, item->data));
    question_clear(&question);
    return count;
}

#define USAGE(by, keys, ...)                                   \
    {                                                          \
        "usage", by, keys, VIEW_JOBS, "Jobs," AMOUNTS_OF_JOBS, \
        {                                                      \
            __VA_ARGS__                                        \
        }                                                      \
    }

static const struct check checks[] = {
    USAGE("user", "User", NULL),
    USAGE("account,qos", "Account,QOS", NULL),
    USAGE("partition,size", "Partition,JobSize", NULL),
    USAGE("program,library", "Program,MPILibrary", NULL),
    USAGE("day", "Day", NULL),
    USAGE("month,user", "Month,User", NULL),
    USAGE("account,day", "Account,Day", "users", "UID", "70001"),
    USAGE("month", "Month", "accounts", "Account", "physics"),
    USAGE("user", "User", "programs", "Program", "gmx"),
    {"usage", "node", "Node", VIEW_NODES, AMOUNTS_OF_NODES, {NULL}},
    {"usage", "user,node", "User,Node", VIEW_NODES, AMOUNTS_OF_NODES, {NULL}},
    {"waste", "program", "Program", VIEW_JOBS, "Jobs," AMOUNTS_OF_JOBS, {NULL}},
    {"calls", "", "Function", VIEW_SIZES, "Jobs," AMOUNTS_OF_CALLS, {NULL}},
    {"calls", "day", "Function,Day", VIEW_SIZES, "Jobs," AMOUNTS_OF_CALLS, {"qos", "QOS", "debug"}},
    {"sizes", "", "Size", VIEW_SIZES, AMOUNTS_OF_CALLS, {NULL}},
    /* Last, since it lacks the jobs that are purged. */
    {"waste", "job", "JobID,Start,User,Program", VIEW_JOBS, "Jobs," AMOUNTS_OF_JOBS, {NULL}},
};

static int64_t any_time(bool midnight)
{
    g_autoptr(GHashTable) ignored = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    const int64_t time = FIRST + (int64_t)random_below(&seed, 20 * (uint64_t)DAY);

    return midnight ? next_midnight(time, ignored) : time;
}

/* Over everything, which has all of October in it, and over a period at random. */
static void compare_all(bool purged)
{
    g_autoptr(GHashTable) ignored = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

    for (size_t i = 0; i < G_N_ELEMENTS(checks) - purged; i++) {
        const int64_t end = any_time(false) + (int64_t)21 * DAY;
        const struct span period = {any_time(purged || random_below(&seed, 3) == 0),
                                    purged ? next_midnight(end, ignored) : end};
        assert_true(compare(&checks[i], (struct span){FIRST, next_midnight(LAST, ignored)}) > 0);
        compare(&checks[i], period);
    }
}

static struct purge purge_at(uint32_t ranks_after, uint32_t jobs_after)
{
    const struct config config = {.purge_ranks_after = ranks_after, .purge_jobs_after = jobs_after};
    struct upkeep upkeep = {CLUSTER, PURGE_AT, .batch = 7};
    struct error error;

    assert_true(upkeep_run(scratch.store, &config, &upkeep, &error));
    return upkeep.purge;
}

TEST(reports_equal_the_sums_of_rows)
{
    struct history *const history = history_create(++seed, JOBS, (struct span){FIRST, LAST});

    for (unsigned parts = 3; parts > 0; parts--) {
        history_play(history, 1.0 / parts);
        read_facts();
        compare_all(false);
    }
    assert_true(purge_at(24, 0).bared > JOBS / 2);
    history_repeat(history);
    compare_all(false);
    assert_true(purge_at(0, 24).deleted > JOBS / 2);
    history_repeat(history);
    compare_all(true);
    history_destroy(history);
}

int main(void)
{
    const char *const first_seed = getenv("SEED");
    const struct CMUnitTest tests[] = {STORE_TEST(reports_equal_the_sums_of_rows),
                                       STORE_TEST(reports_equal_the_sums_of_rows)};

    seed = first_seed ? strtoull(first_seed, NULL, 10) : 0;
    setenv("TZ", ZONE, true);
    tzset();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
