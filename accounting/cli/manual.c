#include "accounting/cli/manual.h"

#include <glib.h>
#include <string.h>

enum { LINE_WIDTH = 79, TERM_WIDTH = 26 };

/* Writes a request, if there is one, and a line of text. */
static void put_roff(const struct manual *manual, const char *request, const char *text)
{
    static const char *const escapes[128] = {
        ['\\'] = "\\e", ['-'] = "\\-", ['\''] = "\\(aq", ['"'] = "\\(dq", ['~'] = "\\(ti"};

    fprintf(manual->file, "%s%s", request, *text == '.' ? "\\&" : "");
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        if (*c < G_N_ELEMENTS(escapes) && escapes[*c])
            fputs(escapes[*c], manual->file);
        else
            fputc(*c, manual->file);
    fputc('\n', manual->file);
}

/* Goes on from column, and begins each line at indent. */
static void put_wrapped(const struct manual *manual, const char *text, int column, int indent)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);

    for (char **word = words; *word; word++) {
        const bool first = word == words;
        if (first ? column >= MAX(indent, 1) : column + 1 + (int)strlen(*word) > LINE_WIDTH) {
            fputc('\n', manual->file);
            column = 0;
        }
        column +=
            fprintf(manual->file, "%*s%s", first || column == 0 ? indent - column : 1, "", *word);
    }
    fputc('\n', manual->file);
}

void manual_begin(const struct manual *manual, const char *name, const char *summary,
                  const char *usage)
{
    g_autofree char *title = g_strjoin(" - ", name, summary, NULL);

    if (!manual->roff) {
        fprintf(manual->file, "Usage: %s %s\n", name, usage ? usage : "");
        return;
    }
    put_roff(manual, ".SH NAME\n", title);
    if (usage) {
        put_roff(manual, ".SH SYNOPSIS\n.B ", name);
        put_roff(manual, "", usage);
    }
    manual_section(manual, "Description");
}

void manual_section(const struct manual *manual, const char *title)
{
    g_autofree char *capitals = g_ascii_strup(title, -1);

    if (manual->roff)
        put_roff(manual, ".SH ", capitals);
    else
        fprintf(manual->file, "\n%s:\n", title);
}

void manual_text(const struct manual *manual, const char *text)
{
    if (manual->roff) {
        put_roff(manual, ".PP\n", text);
    } else {
        fputc('\n', manual->file);
        put_wrapped(manual, text, 0, 0);
    }
}

void manual_item(const struct manual *manual, const char *term, const char *text)
{
    if (manual->roff) {
        put_roff(manual, ".TP\n.B ", term);
        put_roff(manual, "", text);
    } else {
        const char *const indent = g_str_has_prefix(term, "--") ? "      " : "  ";
        put_wrapped(manual, text, fprintf(manual->file, "%s%s", indent, term), TERM_WIDTH);
    }
}

void manual_code(const struct manual *manual, const char *lines)
{
    g_auto(GStrv) each = g_strsplit(lines, "\n", -1);

    fputs(manual->roff ? ".EX\n" : "", manual->file);
    for (char **line = each; *line; line++)
        if (manual->roff)
            put_roff(manual, "", *line);
        else
            fprintf(manual->file, "  %s\n", *line);
    fputs(manual->roff ? ".EE\n" : "", manual->file);
}
