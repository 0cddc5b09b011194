#include "accounting/cli/report/result.h"

#include <string.h>

#include "accounting/cli/source.h"
#include "accounting/cli/times.h"

/* A result keeps each text once, so their addresses tell lines apart. */
static unsigned hash_line(const void *data)
{
    const struct line *const line = data;
    unsigned hash = 0;

    for (size_t i = 0; i < line->result->keys.count; i++)
        hash = hash * 31 + g_direct_hash(line->labels.key[line->result->keys.key[i]]);
    return hash;
}

static int same_line(const void *left, const void *right)
{
    const struct line *const a = left;
    const struct line *const b = right;

    for (size_t i = 0; i < a->result->keys.count; i++)
        if (a->labels.key[a->result->keys.key[i]] != b->labels.key[a->result->keys.key[i]])
            return false;
    return true;
}

struct line *result_line(struct result *result, const struct labels *labels)
{
    struct line wanted = {.result = result};

    for (size_t i = 0; i < result->keys.count; i++)
        wanted.labels.key[result->keys.key[i]] =
            g_string_chunk_insert_const(result->texts, labels->key[result->keys.key[i]]);
    struct line *line = g_hash_table_lookup(result->index, &wanted);
    if (!line) {
        line = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(result->index, line);
        g_ptr_array_add(result->lines, line);
    }
    return line;
}

static void add_portions(struct line *line, const char *coverage, wide seconds)
{
    if (g_str_equal(coverage, COVERAGE_PARTIAL))
        line->portions[PORTION_PARTIAL] += seconds;
    line->portions[g_str_equal(coverage, COVERAGE_UNCOUNTED) ? PORTION_UNCOUNTED
                   : g_str_equal(coverage, COVERAGE_NO_MPI)  ? PORTION_NO_MPI
                                                             : PORTION_MEASURED] += seconds;
}

/* The line's cause is the one under which it has lost most. */
static void add_cause(struct line *line, const char *name, wide lost)
{
    enum cause cause = CAUSE_COUNT - 1;
    enum cause greatest = CAUSE_UNKNOWN;

    while (cause != CAUSE_UNKNOWN && !g_str_equal(verdicts[cause].name, name))
        cause--;
    line->lost[cause] += lost;
    for (cause = 0; cause < CAUSE_COUNT; cause++)
        if (line->lost[cause] > line->lost[greatest])
            greatest = cause;
    line->labels.key[KEY_CAUSE] = verdicts[greatest].name;
}

static void add_to_line(const struct result *result, struct line *line, const struct labels *labels,
                        const struct sum *sum)
{
    sum_add(&line->sum, sum, 1);
    if (result->folded == KEY_COVERAGE)
        add_portions(line, labels->key[KEY_COVERAGE], sum->amount[AMOUNT_CORE_SECONDS]);
    if (result->folded == KEY_CAUSE && !key_list_has(&result->keys, KEY_CAUSE))
        add_cause(line, labels->key[KEY_CAUSE], sum->amount[AMOUNT_LOST_CORE_TIME]);
}

static struct key_list asked_keys(const struct result *result)
{
    struct key_list keys = result->keys;

    if (result->folded != KEY_COUNT)
        key_list_add(&keys, result->folded);
    return keys;
}

static bool take_group(struct result *result, const Query__Group *group)
{
    const struct key_list asked = asked_keys(result);
    const char *text = (const char *)group->keys.data;
    size_t left = group->keys.len;
    struct labels labels = {0};
    struct sum sum;

    labels.key[KEY_COVERAGE] = labels.key[KEY_CAUSE] = "";
    for (size_t i = 0; i < asked.count; i++) {
        const size_t size = left > 0 ? strnlen(text, left) + 1 : 1;
        if (size > left)
            return false;
        labels.key[asked.key[i]] = text;
        text += size;
        left -= size;
    }
    sum_from_message(&sum, group->sum);
    add_to_line(result, result_line(result, &labels), &labels, &sum);
    add_to_line(result, &result->total, &labels, &sum);
    return true;
}

static bool take_page(void *context, const uint8_t *data, size_t size, struct error *error)
{
    const GPtrArray *const results = context;
    const struct result *const first = results->pdata[0];
    const Query__Page *const page = source_keep_page(first->pages, data, size, error);
    bool needed = false;

    for (size_t i = 0; page && i < page->n_items; i++) {
        const Query__Item *const item = page->items[i];
        if (item->group && (item->group->table >= results->len ||
                            !take_group(results->pdata[item->group->table], item->group)))
            return fail(error, "the answer is corrupt");
        for (unsigned table = 0; item->scope && table < results->len; table++)
            ((struct result *)results->pdata[table])->scope = item->scope;
        if (item->gauge)
            g_ptr_array_add(first->gauges, item->gauge);
        needed |= !item->group;
    }
    if (page && !needed)
        g_ptr_array_remove_index(first->pages, first->pages->len - 1);
    return page;
}

/* A message and the list that it points into. */
struct keys_message {
    Query__Keys message;
    const char *words[KEY_COUNT];
};

static Query__Keys *keys_to_message(const struct key_list keys, struct keys_message *room)
{
    query__keys__init(&room->message);
    for (size_t i = 0; i < keys.count; i++)
        room->words[i] = key_info[keys.key[i]].word;
    room->message.words = (char **)room->words;
    room->message.n_words = keys.count;
    return &room->message;
}

static bool ask(GPtrArray *results, const struct result_order *orders, struct error *error)
{
    const struct result *const first = results->pdata[0];
    const struct store_reader reader = {.take_page = take_page, .context = results};
    g_autofree struct keys_message *room = g_new(struct keys_message, results->len);
    g_autoptr(GPtrArray) tables = g_ptr_array_new();
    Query__Request request = QUERY__REQUEST__INIT;
    Query__Report report = QUERY__REPORT__INIT;

    report.has_top_jobs = report.has_health = true;
    for (unsigned i = 0; i < results->len; i++) {
        g_ptr_array_add(tables, keys_to_message(asked_keys(results->pdata[i]), &room[i]));
        report.top_jobs = MAX(report.top_jobs, (uint32_t)orders[i].top_jobs);
        report.health |= orders[i].health;
    }
    report.keys = room->message.words;
    report.n_keys = room->message.n_words;
    report.further = (Query__Keys **)tables->pdata + 1;
    report.n_further = results->len - 1;
    request.depth = QUERY__DEPTH__JOBS;
    request.filter = (Query__Filter *)&first->question->selection.filter;
    request.report = &report;
    return source_query(first->question->db, &request, &reader, error) &&
           ((first->scope && first->scope->tables == results->len) ||
            fail(error, "the collector cannot make this report; upgrade it"));
}

static void result_destroy(void *data)
{
    struct result *const result = data;

    g_ptr_array_unref(result->lines);
    g_ptr_array_unref(result->gauges);
    g_hash_table_unref(result->index);
    g_string_chunk_free(result->texts);
    g_ptr_array_unref(result->pages);
    g_free(result);
}

GPtrArray *results_fetch(const struct question *question, const struct result_order *orders,
                         size_t count, struct error *error)
{
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func(result_destroy);
    g_autoptr(GPtrArray) pages = source_pages_create();

    for (size_t i = 0; i < count; i++) {
        struct result *const result = g_new(struct result, 1);
        *result =
            (struct result){question,
                            orders[i].keys,
                            orders[i].folded,
                            g_ptr_array_new(),
                            .total.result = result,
                            .gauges = g_ptr_array_new(),
                            .index = g_hash_table_new_full(hash_line, same_line, g_free, NULL),
                            .texts = g_string_chunk_new(BUFSIZ),
                            .pages = g_ptr_array_ref(pages)};
        g_ptr_array_add(results, result);
    }
    return ask(results, orders, error) ? g_steal_pointer(&results) : NULL;
}

struct ranked {
    struct line *line;
    double value;       /* -1 if it is not known */
    unsigned places[2]; /* that of the first line with its first key, and its own */
};

static bool has_own_order(enum key key)
{
    return key_info[key].origin == FROM_PERIOD || key == KEY_JOB_SIZE || key == KEY_MESSAGE_SIZE;
}

static int compare_key(const struct ranked *a, const struct ranked *b, size_t index)
{
    const enum key key = a->line->result->keys.key[index];

    return strverscmp(a->line->labels.key[key], b->line->labels.key[key]);
}

static int compare_values(const void *left, const void *right)
{
    const struct ranked *const a = left;
    const struct ranked *const b = right;
    int order = (a->value < b->value) - (a->value > b->value);

    for (size_t i = 0; order == 0 && i < a->line->result->keys.count; i++)
        order = compare_key(a, b, i);
    return order;
}

static int compare_places(const void *left, const void *right)
{
    const struct ranked *const a = left;
    const struct ranked *const b = right;
    const struct key_list *const keys = &a->line->result->keys;
    int order = 0;

    for (size_t i = 0; order == 0 && i < G_N_ELEMENTS(a->places); i++)
        order = i < keys->count && has_own_order(keys->key[i])
                    ? compare_key(a, b, i)
                    : (int)a->places[i] - (int)b->places[i];
    return order;
}

static double magnitude(const struct field *field, const struct line *line)
{
    const struct row row = {.line = line};
    struct value value = {0};

    /* Getters set real as well wherever number or text would lose the order. */
    if (!field_get(field, &row, &value))
        return -1;
    return value.real > 0 ? value.real : (double)value.number;
}

void result_rank(struct result *result, const struct field *field, uint64_t count, bool by_keys)
{
    GPtrArray *const lines = result->lines;
    g_autofree struct ranked *ranked = g_new0(struct ranked, lines->len + 1);
    g_autoptr(GHashTable) leaders = g_hash_table_new(NULL, NULL);

    for (unsigned i = 0; i < lines->len; i++)
        ranked[i] = (struct ranked){lines->pdata[i], .value = magnitude(field, lines->pdata[i])};
    qsort(ranked, lines->len, sizeof *ranked, compare_values);
    g_ptr_array_set_size(lines, (int)MIN(lines->len, count));
    for (unsigned i = 0; i < lines->len; i++) {
        char *const first = (char *)ranked[i].line->labels.key[result->keys.key[0]];
        if (!g_hash_table_contains(leaders, first))
            g_hash_table_insert(leaders, first, &ranked[i]);
        ranked[i].places[0] =
            (unsigned)((struct ranked *)g_hash_table_lookup(leaders, first) - ranked);
        ranked[i].places[1] = i;
    }
    if (by_keys)
        qsort(ranked, lines->len, sizeof *ranked, compare_places);
    for (unsigned i = 0; i < lines->len; i++)
        lines->pdata[i] = ranked[i].line;
}

static char *date_of(int64_t time)
{
    GString *const text = g_string_new("");

    times_append(text, time, NULL, 0);
    return g_string_free(text, false);
}

char *result_describe_scope(const struct result *result, const char *time_format)
{
    const Query__Scope *const scope = result->scope;
    g_autoptr(GString) text = g_string_new("");

    for (size_t i = 0; i < scope->n_clusters; i++)
        g_string_append_printf(text, "%s, ", scope->clusters[i]);
    times_append(text, scope->since, time_format, 0);
    times_append(g_string_append(text, " to "), scope->until, time_format, 0);
    return value_printable(text->str);
}

GPtrArray *result_caveats(const struct result *result)
{
    const Query__Filter *const filter = &result->question->selection.filter;
    const Query__Scope *const scope = result->scope;
    GPtrArray *const lines = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *since = date_of(scope->since);
    g_autofree char *until = date_of(scope->until);
    g_autofree char *deleted = date_of(scope->deleted_until);

    if (scope->since < filter->since || scope->until > filter->until)
        g_ptr_array_add(lines, g_strdup_printf("purged jobs count by whole days, so the period is "
                                               "%s to %s",
                                               since, until));
    if (key_list_has(&result->keys, KEY_JOB) && scope->since < scope->deleted_until)
        g_ptr_array_add(lines, g_strdup_printf("jobs up to %s are purged: they are in the sums, "
                                               "but not listed",
                                               deleted));
    /* The two are read at different moments, so they may differ a little. */
    if (result->folded == KEY_COVERAGE && result->total.portions[PORTION_SLURM] * 50 <
                                              result->total.sum.amount[AMOUNT_CORE_SECONDS] * 49)
        g_ptr_array_add(lines, g_strdup("Slurm shows fewer core-hours than were recorded: it may "
                                        "hide usage from you, or have purged it"));
    if (scope->restricted && result->question->style.layout == LAYOUT_TABLE)
        g_ptr_array_add(lines,
                        g_strdup("PrivateData hides the jobs of others, so they do not count"));
    return lines;
}
