/* --prometheus: gauges over the period, for node_exporter's textfile collector. */
#include <inttypes.h>

#include "accounting/cli/report/figures.h"
#include "accounting/cli/report/pages.h"
#include "accounting/cli/report/result.h"

enum { USUAL_TOP_COUNT = 20, LONGEST_LABEL = 64 };

#define OTHERS "(others)"

static const struct {
    const char *name;
    enum amount amount;
    double scale;
    const char *help;
} gauges[] = {
    {"jobs", AMOUNT_JOBS, 1, "Measured jobs"},
    {"core_seconds", AMOUNT_CORE_SECONDS, 1, "Allocated CPUs times time"},
    {"mpi_core_seconds", AMOUNT_MPI_CORE_TIME, 1e-6, "Core time in MPI calls"},
    {"lost_core_seconds", AMOUNT_LOST_CORE_TIME, 1e-6, "Core time in MPI, with start-up and end"},
    {"rank_seconds", AMOUNT_OF(METRIC_WINDOW), 1e-6, "Rank time from MPI_Init to MPI_Finalize"},
    {"mpi_seconds", AMOUNT_OF(METRIC_MPI_TIME), 1e-6, "Rank time in MPI calls"},
    {"calls", AMOUNT_OF(METRIC_CALLS), 1, "MPI calls"},
    {"sent_bytes", AMOUNT_OF(METRIC_SENT), 1, "Bytes handed to MPI"},
    {"sent_off_node_bytes", AMOUNT_OF(METRIC_SENT_OFF_NODE), 1, "Bytes sent to another node"},
    {"received_bytes", AMOUNT_OF(METRIC_RECEIVED), 1, "Bytes got from MPI"},
};

static void append_label(GString *labels, enum key key, const char *text)
{
    g_autofree char *printable = value_printable(text);
    g_autofree char *cut =
        g_utf8_substring(printable, 0, MIN(g_utf8_strlen(printable, -1), LONGEST_LABEL));
    g_autoptr(GString) value = g_string_new(cut);

    g_string_replace(value, "\\", "\\\\", 0);
    g_string_replace(value, "\"", "\\\"", 0);
    g_string_append_printf(labels, "%s%s=\"%s\"", labels->len > 0 ? "," : "", key_info[key].word,
                           value->str);
}

static int compare_texts(const void *a, const void *b, G_GNUC_UNUSED void *unused)
{
    return g_strcmp0(a, b);
}

/* Sums by their labels. One series twice would spoil the whole file, so texts that look the same
 * there are added up. */
static GTree *series_of(const struct result *result, enum key key, uint64_t top_count)
{
    GTree *const series = g_tree_new_full(compare_texts, NULL, g_free, g_free);

    for (unsigned i = 0; i < result->lines->len; i++) {
        const struct line *const line = result->lines->pdata[i];
        g_autoptr(GString) labels = g_string_new("");
        append_label(labels, KEY_CLUSTER, line->labels.key[KEY_CLUSTER]);
        if (key != KEY_CLUSTER)
            append_label(labels, key, i < top_count ? line->labels.key[key] : OTHERS);
        if (!g_tree_lookup(series, labels->str))
            g_tree_insert(series, g_strdup(labels->str), g_new0(struct sum, 1));
        sum_add(g_tree_lookup(series, labels->str), &line->sum, 1);
    }
    return series;
}

static void write_head(FILE *file, const char *name, const char *help)
{
    fprintf(file, "# HELP %s %s\n# TYPE %s %s\n", name, help, name,
            g_str_has_suffix(name, "_total") ? "counter" : "gauge");
}

static void write_single(FILE *file, const char *name, const char *help, double value)
{
    write_head(file, name, help);
    fprintf(file, "%s %.15g\n", name, value);
}

static void write_family(FILE *file, const struct result *result, enum key key, uint64_t top_count)
{
    g_autoptr(GTree) series = series_of(result, key, top_count);

    for (size_t i = 0; i < G_N_ELEMENTS(gauges); i++) {
        const enum amount amount = gauges[i].amount;
        g_autofree char *name = g_strjoin("_", "mpiacct", key_info[key].word, gauges[i].name, NULL);
        g_autofree char *help = g_strconcat(gauges[i].help, " in the period.", NULL);
        /* A job has many functions and nodes, so the others' jobs do not add up. */
        if (!sum_has(&result->total.sum, amount) ||
            (amount == AMOUNT_JOBS && key_info[key].origin > FROM_JOB))
            continue;
        write_head(file, name, help);
        for (GTreeNode *node = g_tree_node_first(series); node; node = g_tree_node_next(node)) {
            const struct sum *const sum = g_tree_node_value(node);
            if (sum_has(sum, amount))
                fprintf(file, "%s{%s} %.15g\n", name, (const char *)g_tree_node_key(node),
                        (double)sum->amount[amount] * gauges[i].scale);
        }
    }
}

static void write_health(FILE *file, const struct result *result)
{
    write_single(file, "mpiacct_period_start_timestamp_seconds", "When the period starts.",
                 (double)result->scope->since);
    write_single(file, "mpiacct_period_end_timestamp_seconds", "When it ends.",
                 (double)result->scope->until);
    write_single(file, "mpiacct_restricted", "Whether PrivateData hides jobs from this user.",
                 result->scope->restricted);
    for (unsigned i = 0; i < result->gauges->len; i++) {
        const Query__Gauge *const gauge = result->gauges->pdata[i];
        g_autofree char *name = value_printable(gauge->name);
        g_autofree char *help = value_printable(gauge->help);
        write_single(file, name, help, gauge->value);
    }
}

/* A family of gauges for each key, and by= adds to the usual ones. */
static bool write_families(const struct question *question, FILE *file, struct error *error)
{
    struct key_list families = {
        {KEY_CLUSTER, KEY_ACCOUNT, KEY_PARTITION, KEY_PROGRAM, KEY_FUNCTION}, 5};
    struct result_order orders[KEY_COUNT];

    for (size_t i = 0; i < question->by.count; i++)
        key_list_add(&families, question->by.key[i]);
    for (size_t i = 0; i < families.count; i++) {
        const enum key key = families.key[i];
        if (key_info[key].origin == FROM_JOB || key_info[key].origin == FROM_PERIOD)
            return fail(error, "by=%s would give Prometheus ever new labels", key_info[key].word);
        orders[i] = (struct result_order){{{KEY_CLUSTER}, 1}, KEY_COUNT, .health = true};
        key_list_add(&orders[i].keys, key);
    }
    g_autoptr(GPtrArray) results = results_fetch(question, orders, families.count, error);
    if (!results)
        return false;
    write_health(file, results->pdata[0]);
    for (size_t i = 0; i < families.count; i++) {
        const enum key key = families.key[i];
        const char *const sort = key_info[key].origin == FROM_CALL ? "MPIHours" : "CoreHours";
        result_rank(results->pdata[i], fields_find(&report_fields, sort, error), MOST_GROUPS,
                    false);
        write_family(file, results->pdata[i], key,
                     question->top_count ? question->top_count : USUAL_TOP_COUNT);
    }
    return true;
}

bool page_prometheus(const struct question *question, FILE *file, struct error *error)
{
    const bool ok = write_families(question, file, error);

    write_single(file, "mpiacct_up", "Whether the collector and its store answered.", ok);
    return ok;
}
