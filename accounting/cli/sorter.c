#include "accounting/cli/sorter.h"

#include <stdio.h>
#include <string.h>

#include "common/text.h"

struct key {
    const struct field *field;
    int direction;
};

/* Of text, number and real, the two that the field does not use are the same in every row. */
struct key_value {
    const char *text; /* NULL if the value is not known */
    uint64_t number;
    double real;
};

struct held {
    size_t start; /* of its lines */
    size_t length;
    struct key_value values[];
};

struct sorter {
    GArray *keys;
    GArray *held;
    GString *lines;
    GStringChunk *texts;
};

static struct held *held_at(const struct sorter *sorter, size_t i)
{
    return (void *)(sorter->held->data + i * g_array_get_element_size(sorter->held));
}

static bool parse_keys(const char *list, GArray *keys, struct error *error)
{
    char item[64];

    while (text_next_item(&list, item, sizeof item)) {
        const struct key key = {
            fields_find(&job_fields, item + (*item == '-' || *item == '+'), error),
            *item == '-' ? -1 : 1};
        if (!key.field)
            return false;
        g_array_append_val(keys, key);
    }
    return keys->len > 0 || fail(error, "--sort needs a field: mpiacct -e lists them");
}

struct sorter *sorter_create(const char *list, struct error *error)
{
    GArray *const keys = g_array_new(false, false, sizeof(struct key));

    if (!parse_keys(list, keys, error)) {
        g_array_unref(keys);
        return NULL;
    }
    const unsigned size = (unsigned)(sizeof(struct held) + keys->len * sizeof(struct key_value));
    struct sorter *const sorter = g_new(struct sorter, 1);
    *sorter = (struct sorter){.keys = keys,
                              .held = g_array_new(false, true, size),
                              .lines = g_string_new(NULL),
                              .texts = g_string_chunk_new(BUFSIZ)};
    return sorter;
}

void sorter_destroy(struct sorter *sorter)
{
    if (!sorter)
        return;
    g_array_unref(sorter->keys);
    g_array_unref(sorter->held);
    g_string_free(sorter->lines, true);
    g_string_chunk_free(sorter->texts);
    g_free(sorter);
}

void sorter_add(struct sorter *sorter, const struct row *row, const GString *line)
{
    const size_t start = sorter->lines->len;

    g_string_append_len(sorter->lines, line->str, (gssize)line->len);
    if (row_is_step(row) && row->job->whole && sorter->held->len > 0) {
        held_at(sorter, sorter->held->len - 1)->length += line->len;
        return;
    }
    g_array_set_size(sorter->held, sorter->held->len + 1);
    struct held *const held = held_at(sorter, sorter->held->len - 1);
    *held = (struct held){start, line->len};
    for (unsigned i = 0; i < sorter->keys->len; i++) {
        struct value value = {.text = ""};
        if (field_get(g_array_index(sorter->keys, struct key, i).field, row, &value))
            held->values[i] = (struct key_value){
                g_string_chunk_insert_const(sorter->texts, value.text), value.number, value.real};
    }
}

static int compare_values(const struct key_value *a, const struct key_value *b, int direction)
{
    if (!a->text || !b->text)
        return !a->text - !b->text;
    if (a->text != b->text)
        return strverscmp(a->text, b->text) > 0 ? direction : -direction;
    if (a->number != b->number)
        return a->number > b->number ? direction : -direction;
    return direction * ((a->real > b->real) - (a->real < b->real));
}

static int compare_held(const void *left, const void *right, void *context)
{
    const struct held *const a = left;
    const struct held *const b = right;
    const GArray *const keys = context;
    int order = 0;

    for (unsigned i = 0; order == 0 && i < keys->len; i++)
        order = compare_values(&a->values[i], &b->values[i],
                               g_array_index(keys, struct key, i).direction);
    return order;
}

void sorter_drain(struct sorter *sorter, void (*take)(void *context, const GString *lines),
                  void *context)
{
    g_array_sort_with_data(sorter->held, compare_held, sorter->keys);
    for (unsigned i = 0; i < sorter->held->len; i++) {
        const struct held *const held = held_at(sorter, i);
        take(context, &(GString){.str = sorter->lines->str + held->start, .len = held->length});
    }
    g_array_set_size(sorter->held, 0);
    g_string_truncate(sorter->lines, 0);
}
