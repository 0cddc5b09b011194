#include "accounting/cli/output.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "accounting/cli/finish.h"
#include "accounting/cli/sorter.h"

#define SAMPLE_MARK "~"

enum { JSON_VERSION = 1, MOST_WARNINGS = 20 };

struct json_member {
    const struct field *field;
    const char *head; /* what comes before its value; interned */
};

struct output {
    FILE *file;
    struct style style;
    const GArray *columns;
    GArray *json_members;
    const char *name;
    GString *line;
    GString *cell;
    GString *warnings;
    struct sorter *sorter;
    row_visitor *visit;
    void *context;
    bool begun; /* a row has been written */
    uint64_t warning_count;
    uint64_t row_count;
    bool marked; /* a value has SAMPLE_MARK */
};

struct output *output_create(FILE *file, const struct style *style, const GArray *columns,
                             const char *name)
{
    struct output *const output = g_new(struct output, 1);

    *output = (struct output){file,
                              *style,
                              columns,
                              g_array_new(false, false, sizeof(struct json_member)),
                              name,
                              .line = g_string_new(""),
                              .cell = g_string_new(""),
                              .warnings = g_string_new("")};
    if (style->layout == LAYOUT_CSV)
        output->style.delimiter = ",";
    else if (!style->delimiter)
        output->style.delimiter = "|";
    return output;
}

void output_destroy(struct output *output)
{
    g_array_unref(output->json_members);
    g_string_free(output->line, true);
    g_string_free(output->cell, true);
    g_string_free(output->warnings, true);
    sorter_destroy(output->sorter);
    g_free(output);
}

bool output_sort(struct output *output, const char *list, struct error *error)
{
    output->sorter = sorter_create(list, error);
    return output->sorter;
}

void output_divert(struct output *output, row_visitor *visit, void *context)
{
    output->visit = visit;
    output->context = context;
}

static const struct column *column_at(const struct output *output, unsigned index)
{
    return &g_array_index(output->columns, struct column, index);
}

static size_t character_width(const char *text)
{
    if ((unsigned char)*text < 0x80)
        return 1;
    const gunichar character = g_utf8_get_char(text);
    return g_unichar_iszerowidth(character) ? 0 : 1 + (size_t)g_unichar_iswide(character);
}

/* Returns the width of the longest start of text that fits, and sets *size to its bytes. */
static size_t measure(const char *text, size_t room, size_t *size)
{
    const char *end = text;
    size_t width = 0;

    for (; *end && width + character_width(end) <= room; end = g_utf8_next_char(end))
        width += character_width(end);
    *size = (size_t)(end - text);
    return width;
}

static void repeat(GString *line, char character, size_t count)
{
    for (size_t i = 0; i < count; i++)
        g_string_append_c(line, character);
}

/* A text that is too long ends in "+", as in sacct. A number is never cut. */
static void align_cell(struct output *output, int signed_width, bool may_cut)
{
    GString *const cell = output->cell;
    const size_t room = (size_t)abs(signed_width);
    size_t size;
    size_t width = measure(cell->str, room, &size);

    if (size < cell->len && may_cut) {
        width = measure(cell->str, room - 1, &size) + 1;
        g_string_append_c(g_string_truncate(cell, size), '+');
    }
    repeat(output->line, ' ', signed_width > 0 ? room - width : 0);
    g_string_append_len(output->line, cell->str, (gssize)cell->len);
    repeat(output->line, ' ', signed_width < 0 ? room - width + 1 : 1);
}

/* Writes \xNN wherever a reader would find the delimiter too early: in the text, or across its
 * end. */
static void hide_delimiter(GString *cell, const char *delimiter)
{
    const size_t size = strlen(delimiter);

    if (size == 0 || !strchr(cell->str, *delimiter))
        return;
    g_autofree char *text = g_strconcat(cell->str, delimiter, NULL);
    const char *const end = text + cell->len;
    g_string_truncate(cell, 0);
    for (const char *c = text; c < end;) {
        const char *const next = g_utf8_next_char(c);
        const bool hide = strncmp(c, delimiter, size) == 0;
        for (; c < next; c++)
            g_string_append_printf(cell, hide ? "\\x%02x" : "%c", (unsigned char)*c);
    }
}

/* RFC 4180. A spreadsheet takes a text for a formula by its first character, even in quotes. */
static void quote_for_csv(GString *cell, bool is_text)
{
    const char first = cell->str[strspn(cell->str, " ")];

    if (is_text && first && strchr("=+-@", first))
        g_string_prepend_c(cell, '\'');
    if (!strpbrk(cell->str, ",;\"\r\n"))
        return;
    g_string_replace(cell, "\"", "\"\"", 0);
    g_string_append_c(g_string_prepend_c(cell, '"'), '"');
}

static void delimit_cell(struct output *output, bool last, bool is_text)
{
    if (output->style.layout == LAYOUT_CSV)
        quote_for_csv(output->cell, is_text);
    else if (is_text)
        hide_delimiter(output->cell, output->style.delimiter);
    g_string_append_len(output->line, output->cell->str, (gssize)output->cell->len);
    if (!last || output->style.layout == LAYOUT_PARSABLE)
        g_string_append(output->line, output->style.delimiter);
}

/* Moves the cell to the line, and ends the line after its last column. */
static void put_cell(struct output *output, unsigned index, bool is_text)
{
    const bool last = index + 1 == output->columns->len;

    if (output->style.layout == LAYOUT_TABLE)
        align_cell(output, column_at(output, index)->width, is_text);
    else
        delimit_cell(output, last, is_text);
    g_string_truncate(output->cell, 0);
    if (last)
        g_string_append_c(output->line, '\n');
}

/* A field that is asked for twice is one member. */
static void list_json_members(struct output *output)
{
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);

    for (unsigned i = 0; i < output->columns->len; i++) {
        const struct field *const field = column_at(output, i)->field;
        g_autofree char *head = g_strdup_printf("%s\"%s\":", i > 0 ? "," : "", field->key);
        const struct json_member member = {field, g_intern_string(head)};
        if (g_hash_table_add(keys, (char *)field->key))
            g_array_append_val(output->json_members, member);
    }
}

static void put_header(struct output *output)
{
    const bool table = output->style.layout == LAYOUT_TABLE;

    if (output->style.layout == LAYOUT_JSON) {
        list_json_members(output);
        fprintf(output->file, "{\"version\":%d,\"%s\":[", JSON_VERSION, output->name);
        return;
    }
    if (output->style.no_header)
        return;
    for (unsigned i = 0; i < output->columns->len; i++) {
        g_string_assign(output->cell, column_at(output, i)->field->name);
        if (table)
            g_string_truncate(output->cell, (size_t)abs(column_at(output, i)->width));
        put_cell(output, i, false);
    }
    for (unsigned i = 0; table && i < output->columns->len; i++) {
        repeat(output->cell, '-', (size_t)abs(column_at(output, i)->width));
        put_cell(output, i, false);
    }
    fputs(output->line->str, output->file);
    g_string_truncate(output->line, 0);
}

static void put_value(struct output *output, const struct field *field, const struct row *row)
{
    struct value value;

    if (!field_get(field, row, &value)) {
        g_string_append(output->cell, field_blank(field, row));
        return;
    }
    if (output->style.layout == LAYOUT_TABLE && field_is_sampled(field, row)) {
        g_string_append(output->cell, SAMPLE_MARK);
        output->marked = true;
    }
    value.unit = output->style.unit;
    value_append(output->cell, &value, value.unit > 0 || !output->style.no_convert);
}

static void put_text_row(struct output *output, const struct row *row)
{
    for (unsigned i = 0; i < output->columns->len; i++) {
        const struct field *const field = column_at(output, i)->field;
        put_value(output, field, row);
        put_cell(output, i, field->kind == VALUE_TEXT);
    }
}

static void put_json_row(const struct output *output, const struct row *row)
{
    GString *const line = g_string_append(output->line, ",\n{");

    for (unsigned i = 0; i < output->json_members->len; i++) {
        const struct json_member *const member =
            &g_array_index(output->json_members, struct json_member, i);
        struct value value;
        g_string_append(line, member->head);
        if (field_get(member->field, row, &value))
            value_append_json(line, &value);
        else
            g_string_append(line, "null");
    }
    g_string_append_c(line, '}');
}

static void write_lines(void *context, const GString *lines)
{
    struct output *const output = context;
    const size_t first_comma = output->style.layout == LAYOUT_JSON && !output->begun;

    fwrite(lines->str + first_comma, 1, lines->len - first_comma, output->file);
    output->begun = true;
}

void output_row(struct output *output, const struct row *row)
{
    output->row_count++;
    if (output->visit) {
        output->visit(row, output->context);
        return;
    }
    if (output->row_count == 1)
        put_header(output);
    if (output->style.layout == LAYOUT_JSON)
        put_json_row(output, row);
    else
        put_text_row(output, row);
    if (output->sorter)
        sorter_add(output->sorter, row, output->line);
    else
        write_lines(output, output->line);
    g_string_truncate(output->line, 0);
}

uint64_t output_row_count(const struct output *output)
{
    return output->row_count;
}

const char *output_name(const struct output *output)
{
    return output->name;
}

bool output_has_field(const struct output *output, const char *part)
{
    for (unsigned i = 0; i < output->columns->len; i++)
        if (strstr(column_at(output, i)->field->name, part))
            return true;
    return false;
}

void output_warn(struct output *output, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = g_strconcat("mpiacct: ", text, "\n", NULL);
    if (!strstr(output->warnings->str, line) && ++output->warning_count <= MOST_WARNINGS)
        g_string_append(output->warnings, line);
}

bool output_takes_remarks(const struct output *output)
{
    return output->style.layout == LAYOUT_TABLE;
}

bool output_finish(struct output *output, struct error *error)
{
    /* A program gets its header even with no rows. A person gets the reason instead. */
    if (output->row_count == 0 && output->style.layout != LAYOUT_TABLE)
        put_header(output);
    if (output->sorter)
        sorter_drain(output->sorter, write_lines, output);
    if (output->style.layout == LAYOUT_JSON)
        fputs("\n]}\n", output->file);
    if (!finish_output(output->file, error))
        return false;
    fputs(output->warnings->str, stderr);
    if (output->warning_count > MOST_WARNINGS)
        fprintf(stderr, "mpiacct: and %" PRIu64 " more such lines\n",
                output->warning_count - MOST_WARNINGS);
    if (output->marked)
        fputs("mpiacct: " SAMPLE_MARK " rests on a sample; --mpi-volume=detail times every call\n",
              stderr);
    return true;
}
