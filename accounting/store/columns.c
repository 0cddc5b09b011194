#include "accounting/store/columns.h"

#include "accounting/report/keys.h"
#include "accounting/report/sum.h"

enum { FIRST_JOB_ONLY_FIELD = 16 };

/* One list of one table's columns, while it is being made. */
struct list {
    struct store *store;
    const char *table;
    GHashTable *present;
    bool add_missing;
    GString *read;
    GString *set;
    GString *marks;
    GString *renew;
};

static size_t detail_count(enum level level)
{
    size_t count = query__details__descriptor.n_fields;

    while (level == LEVEL_STEP &&
           query__details__descriptor.fields[count - 1].id >= FIRST_JOB_ONLY_FIELD)
        count--;
    return count;
}

static bool is_text(const ProtobufCFieldDescriptor *field)
{
    return field->type == PROTOBUF_C_TYPE_STRING;
}

static void list_add(struct list *list, const char *column, bool text)
{
    const char *const comma = list->read->len > 0 ? ", " : "";
    const bool present = g_hash_table_contains(list->present, column);

    if (!present && list->add_missing) {
        g_autofree char *alter = g_strdup_printf("ALTER TABLE %s {add column} %s %s", list->table,
                                                 column, text ? "{text}" : "BIGINT");
        sql_script(list->store, alter);
    }
    g_string_append_printf(list->read, "%s%s", comma,
                           present || list->add_missing ? column : "NULL");
    g_string_append_printf(list->set, "%s%s = ?", comma, column);
    g_string_append_printf(list->marks, "%s?", comma);
    g_string_append_printf(list->renew, "%s%s = {new}%s{end new}", comma, column, column);
}

static void list_finish(struct list *list, const char *level, const char *kind)
{
    GString *const texts[] = {list->read, list->set, list->marks, list->renew};
    const char *const prefixes[] = {"", "set ", "marks for ", "renew "};

    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autofree char *name = g_strconcat(prefixes[i], level, " ", kind, NULL);
        sql_define(list->store, name, texts[i]->str);
        g_string_truncate(texts[i], 0);
    }
}

static void define_table(struct store *store, const char *name, bool add_missing,
                         void (*define)(struct list *list, const char *name))
{
    g_autofree char *table = g_strconcat(name, "s", NULL);
    g_autoptr(GHashTable) present = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) read = g_string_new("");
    g_autoptr(GString) set = g_string_new("");
    g_autoptr(GString) marks = g_string_new("");
    g_autoptr(GString) renew = g_string_new("");
    struct statement *const columns = sql_bind_text(sql_start(store, "{columns of ?}"), table);

    while (sql_row(columns))
        g_hash_table_add(present, g_strdup(sql_text(columns)));
    define(&(struct list){store, table, present, add_missing, read, set, marks, renew}, name);
}

static void define_sums(struct list *list, const char *name)
{
    for (enum key key = 0; key < KEY_COUNT; key++)
        if (key_info[key].column)
            list_add(list, key_info[key].column, true);
    list_finish(list, name, "keys");

    for (enum amount i = 0; i < AMOUNT_COUNT; i++)
        if (amount_column(i))
            list_add(list, amount_column(i), false);
    list_finish(list, name, "amounts");
}

static void define_level(struct list *list, const char *name)
{
    const enum level level = g_str_equal(name, "job") ? LEVEL_JOB : LEVEL_STEP;

    for (size_t i = 0; i < detail_count(level); i++) {
        const ProtobufCFieldDescriptor *const field = &query__details__descriptor.fields[i];
        list_add(list, field->name, is_text(field));
    }
    list_finish(list, name, "details");

    for (enum metric i = 0; i < METRIC_COUNT; i++)
        list_add(list, metric_info[i].key, false);
    for (enum tally i = 0; i < TALLY_COUNT; i++)
        list_add(list, tally_columns[i], false);
    list_add(list, "program", true);
    list_add(list, "library", true);
    list_finish(list, name, "totals");
}

void columns_define(struct store *store, bool add_missing)
{
    define_table(store, "job", add_missing, define_level);
    define_table(store, "step", add_missing, define_level);
    define_table(store, "sum", add_missing, define_sums);
}

struct statement *columns_bind_totals(struct statement *statement, const struct totals *totals)
{
    for (enum metric i = 0; i < METRIC_COUNT; i++)
        sql_bind_optional(statement, metrics_has(&totals->metrics, i),
                          (int64_t)totals->metrics.value[i]);
    for (enum tally i = 0; i < TALLY_COUNT; i++)
        sql_bind_int(statement, (int64_t)totals->tally[i]);
    sql_bind_text(statement, *totals->program ? totals->program : NULL);
    return sql_bind_text(statement, *totals->library ? totals->library : NULL);
}

static void read_name(struct statement *statement, char name[TOTALS_NAME_SIZE])
{
    const char *const text = sql_text(statement);

    g_strlcpy(name, text ? text : "", TOTALS_NAME_SIZE);
}

void columns_read_totals(struct statement *statement, struct totals *totals)
{
    int64_t value;

    totals->metrics = (struct metrics){0};
    for (enum metric i = 0; i < METRIC_COUNT; i++)
        if (sql_optional(statement, &value))
            metrics_set(&totals->metrics, i, (uint64_t)value);
    for (enum tally i = 0; i < TALLY_COUNT; i++)
        totals->tally[i] = (uint64_t)sql_int(statement);
    read_name(statement, totals->program);
    read_name(statement, totals->library);
}

struct statement *columns_bind_details(struct statement *statement, enum level level,
                                       const Query__Details *details)
{
    const size_t count = detail_count(level);

    for (size_t i = 0; i < count; i++) {
        const ProtobufCFieldDescriptor *const field = &query__details__descriptor.fields[i];
        if (is_text(field))
            sql_bind_text(statement, G_STRUCT_MEMBER(const char *, details, field->offset));
        else
            sql_bind_optional(
                statement, G_STRUCT_MEMBER(protobuf_c_boolean, details, field->quantifier_offset),
                G_STRUCT_MEMBER(int64_t, details, field->offset));
    }
    return statement;
}

void columns_read_details(struct statement *statement, enum level level, Query__Details *details)
{
    const size_t count = detail_count(level);

    query__details__init(details);
    for (size_t i = 0; i < count; i++) {
        const ProtobufCFieldDescriptor *const field = &query__details__descriptor.fields[i];
        if (is_text(field))
            G_STRUCT_MEMBER(const char *, details, field->offset) = sql_text(statement);
        else
            G_STRUCT_MEMBER(protobuf_c_boolean, details, field->quantifier_offset) =
                sql_optional(statement, G_STRUCT_MEMBER_P(details, field->offset));
    }
}
