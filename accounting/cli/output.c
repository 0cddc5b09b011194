#include "accounting/cli/output.h"

#include <inttypes.h>
#include <stdlib.h>

#define DELIMITER '|'
#define SAMPLE_MARK "~"

enum { JSON_VERSION = 1, MOST_WARNINGS = 20 };

struct output {
    FILE *file;
    struct style style;
    const GArray *columns;
    const char *name;
    GString *line;
    GString *cell;
    GString *warnings;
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
                              name,
                              .line = g_string_new(""),
                              .cell = g_string_new(""),
                              .warnings = g_string_new("")};
    return output;
}

void output_destroy(struct output *output)
{
    g_string_free(output->line, true);
    g_string_free(output->cell, true);
    g_string_free(output->warnings, true);
    g_free(output);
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

/* Moves the cell to the line, and writes the line after its last column. */
static void put_cell(struct output *output, unsigned index, bool may_cut)
{
    const bool last = index + 1 == output->columns->len;

    if (output->style.layout == LAYOUT_TABLE) {
        align_cell(output, column_at(output, index)->width, may_cut);
    } else {
        g_string_append_len(output->line, output->cell->str, (gssize)output->cell->len);
        if (!last || output->style.layout == LAYOUT_PARSABLE)
            g_string_append_c(output->line, DELIMITER);
    }
    g_string_truncate(output->cell, 0);
    if (last) {
        g_string_append_c(output->line, '\n');
        fwrite(output->line->str, 1, output->line->len, output->file);
        g_string_truncate(output->line, 0);
    }
}

static void put_header(struct output *output)
{
    const bool table = output->style.layout == LAYOUT_TABLE;

    if (output->style.layout == LAYOUT_JSON) {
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
}

static void put_text_row(struct output *output, const struct row *row)
{
    const bool table = output->style.layout == LAYOUT_TABLE;

    for (unsigned i = 0; i < output->columns->len; i++) {
        const struct field *const field = column_at(output, i)->field;
        struct value value;
        if (field_get(field, row, &value)) {
            if (table && field_is_sampled(field, row)) {
                g_string_append(output->cell, SAMPLE_MARK);
                output->marked = true;
            }
            value_append(output->cell, &value, !output->style.no_convert, table ? '\0' : DELIMITER);
        }
        put_cell(output, i, field->kind == VALUE_TEXT);
    }
}

static void put_json_row(const struct output *output, const struct row *row)
{
    json_object *const object = json_object_new_object();

    for (unsigned i = 0; i < output->columns->len; i++) {
        const struct field *const field = column_at(output, i)->field;
        struct value value;
        json_object_object_add_ex(object, field->key,
                                  field_get(field, row, &value) ? value_to_json(&value) : NULL,
                                  JSON_C_OBJECT_KEY_IS_CONSTANT);
    }
    fputs(output->row_count > 0 ? ",\n" : "\n", output->file);
    fputs(json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE), output->file);
    json_object_put(object);
}

void output_row(struct output *output, const struct row *row)
{
    if (output->row_count == 0)
        put_header(output);
    if (output->style.layout == LAYOUT_JSON)
        put_json_row(output, row);
    else
        put_text_row(output, row);
    output->row_count++;
}

uint64_t output_row_count(const struct output *output)
{
    return output->row_count;
}

void output_warn(struct output *output, const char *format, ...)
{
    va_list arguments;

    if (++output->warning_count > MOST_WARNINGS)
        return;
    g_string_append(output->warnings, "mpiacct: ");
    va_start(arguments, format);
    g_string_append_vprintf(output->warnings, format, arguments);
    va_end(arguments);
    g_string_append_c(output->warnings, '\n');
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
    if (output->style.layout == LAYOUT_JSON)
        fputs("\n]}\n", output->file);
    if (fflush(output->file) != 0 || ferror(output->file))
        return fail(error, "cannot write the output: %m");
    fputs(output->warnings->str, stderr);
    if (output->warning_count > MOST_WARNINGS)
        fprintf(stderr, "mpiacct: and %" PRIu64 " more such lines\n",
                output->warning_count - MOST_WARNINGS);
    if (output->marked)
        fputs("mpiacct: " SAMPLE_MARK " rests on a sample; --mpi-volume=detail times every call\n",
              stderr);
    return true;
}
