#include <string.h>

#include "accounting/cli/fields.h"
#include "accounting/cli/qacct.h"
#include "common/clock.h"

static const struct {
    const char *title;
    const char *field;
} keys[KEY_COUNT] = {
    [KEY_HOST] = {"HOST", "Node"},        [KEY_QUEUE] = {"CLUSTER QUEUE", "Partition"},
    [KEY_GROUP] = {"GROUP", "Group"},     [KEY_OWNER] = {"OWNER", "User"},
    [KEY_PROJECT] = {"PROJECT", "WCKey"}, [KEY_ACCOUNT] = {"ACCOUNT", "Account"},
};

/* Those without a field are not measured. They keep the others where scripts expect them. */
static const struct sum_column {
    const char *title;
    const char *field;
    double unit;
    int width;
    int decimals;
} columns[] = {
    {"WALLCLOCK", "ElapsedRaw", 1, 13, 0},
    {"UTIME", "UserCPU", US_PER_S, 13, 3},
    {"STIME", "SystemCPU", US_PER_S, 13, 3},
    {"CPU", "TotalCPU", US_PER_S, 13, 3},
    {"MEMORY", NULL, 1, 6, 0},
    {"IO", NULL, 1, 2, 0},
    {"IOW", NULL, 1, 3, 0},
    {"MPITIME", "MPITime", US_PER_S, 13, 3},
    {"MPIPCT", "MPIPct", 1, 6, 1},
    {"SENT", "Sent", 1, 16, 0},
    {"RECEIVED", "Received", 1, 16, 0},
};

enum { COLUMN_COUNT = G_N_ELEMENTS(columns) };

struct sum {
    char *keys[KEY_COUNT];
    struct totals totals;
    uint64_t wallclock;
    bool has_wallclock;
};

struct qacct_table {
    bool by[KEY_COUNT];
    GTree *sums;
    int widths[KEY_COUNT];
    const struct field *elapsed;
};

static int compare_sums(const void *left, const void *right, G_GNUC_UNUSED void *context)
{
    const struct sum *const a = left;
    const struct sum *const b = right;
    int order = 0;

    for (enum qacct_key key = 0; order == 0 && key < KEY_COUNT; key++)
        order = a->keys[key] ? strverscmp(a->keys[key], b->keys[key]) : 0;
    return order;
}

static void destroy_sum(void *data)
{
    struct sum *const sum = data;

    for (enum qacct_key key = 0; key < KEY_COUNT; key++)
        g_free(sum->keys[key]);
    g_free(sum);
}

struct qacct_table *qacct_table_create(const bool by[KEY_COUNT])
{
    struct qacct_table *const table = g_new0(struct qacct_table, 1);
    struct error error;

    table->sums = g_tree_new_full(compare_sums, NULL, destroy_sum, NULL);
    table->elapsed = fields_find(&job_fields, "ElapsedRaw", &error);
    for (enum qacct_key key = 0; key < KEY_COUNT; key++) {
        table->by[key] = by[key];
        table->widths[key] = (int)strlen(keys[key].title);
    }
    return table;
}

void qacct_table_destroy(struct qacct_table *table)
{
    g_tree_unref(table->sums);
    g_free(table);
}

/* One word, so that the columns after it stay in their places. */
static char *key_of(const struct row *row, enum qacct_key key)
{
    GString *const text = g_string_new("");

    if (!qacct_append_field(text, keys[key].field, row))
        g_string_append(text, "NONE");
    if (key == KEY_PROJECT && text->len > 1 && *text->str == '*')
        g_string_erase(text, 0, 1); /* Slurm's mark for a default */
    g_string_replace(text, " ", "\\x20", 0);
    return g_string_free(text, false);
}

static struct sum *find_sum(struct qacct_table *table, const struct row *row)
{
    struct sum *const fresh = g_new0(struct sum, 1);

    for (enum qacct_key key = 0; key < KEY_COUNT; key++)
        if (table->by[key]) {
            fresh->keys[key] = key_of(row, key);
            table->widths[key] = MAX(table->widths[key], (int)strlen(fresh->keys[key]));
        }
    struct sum *const sum = g_tree_lookup(table->sums, fresh);
    if (sum)
        destroy_sum(fresh);
    else
        g_tree_insert(table->sums, fresh, fresh);
    return sum ? sum : fresh;
}

void qacct_table_add(struct qacct_table *table, const struct row *row)
{
    struct sum *const sum = find_sum(table, row);
    struct value elapsed;

    totals_add(&sum->totals, &row->totals);
    if (field_get(table->elapsed, row, &elapsed)) {
        sum->wallclock = metric_sum(sum->wallclock, elapsed.number);
        sum->has_wallclock = true;
    }
}

static bool get_sum(const struct qacct_table *table, const struct sum *sum, const char *name,
                    double *number)
{
    struct error error;
    const struct field *const field = fields_find(&job_fields, name, &error);
    struct value value = {.number = sum->wallclock};

    if (field == table->elapsed ? !sum->has_wallclock
                                : !field_get(field, &(struct row){.totals = sum->totals}, &value))
        return false;
    *number = value.kind == VALUE_PERCENT ? value.real : (double)value.number;
    return true;
}

/* With no sum, writes the titles. Returns the line's length. */
static int write_line(const struct qacct_table *table, const struct sum *sum, FILE *file)
{
    int length = 0;
    double number;

    for (enum qacct_key key = 0; key < KEY_COUNT; key++)
        if (table->by[key])
            length +=
                fprintf(file, "%-*s ", table->widths[key], sum ? sum->keys[key] : keys[key].title);
    for (const struct sum_column *column = columns; column < columns + COLUMN_COUNT; column++) {
        const char *const gap = column == columns ? "" : " ";
        if (sum && column->field && get_sum(table, sum, column->field, &number))
            length += fprintf(file, "%s%*.*f", gap, column->width, column->decimals,
                              number / column->unit);
        else
            length += fprintf(file, "%s%*s", gap, column->width, sum ? "-" : column->title);
    }
    fputc('\n', file);
    return length;
}

void qacct_table_write(const struct qacct_table *table, FILE *file)
{
    if (g_tree_nnodes(table->sums) == 0)
        return;
    if (!memchr(table->by, true, sizeof table->by))
        fputs("Total System Usage\n", file);
    for (int length = write_line(table, NULL, file); length > 0; length--)
        fputc('=', file);
    fputc('\n', file);
    for (GTreeNode *node = g_tree_node_first(table->sums); node; node = g_tree_node_next(node))
        write_line(table, g_tree_node_value(node), file);
}
