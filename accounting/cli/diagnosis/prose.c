#include "accounting/cli/diagnosis/prose.h"

#include <string.h>

enum { WIDTH = 80 };

void prose_item(FILE *file, int indent, const char *label, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    long column = fprintf(file, "%s:%*s", label, MAX(indent - (int)strlen(label) - 2, 0), "");
    char *rest = text;
    for (const char *word; (word = strsep(&rest, " "));) {
        const long width = 1 + g_utf8_strlen(word, -1);
        if (column + width > WIDTH && column >= indent)
            column = fprintf(file, "\n%*s", indent - 1, "") - 1;
        fprintf(file, " %s", word);
        column += width;
    }
    fputc('\n', file);
}

void prose_notes(FILE *file, const GPtrArray *lines)
{
    for (unsigned i = 0; i < lines->len; i++)
        prose_item(file, sizeof "Note:", "Note", "%s", (const char *)lines->pdata[i]);
}
