/* The parts of a web page that needs no other file, no network and no script. Every text that
 * these functions take is plain, valid UTF-8, and stays text. */
#ifndef MPIACCT_HTML_MARKUP_H
#define MPIACCT_HTML_MARKUP_H

#include <glib.h>
#include <stdio.h>

/* Like fprintf, but escapes the arguments. */
void markup(FILE *file, const char *format, ...) G_GNUC_PRINTF(2, 3);

void markup_begin(FILE *file, const char *title);
void markup_end(FILE *file);

/* A heading, and under it a sentence on how to read what follows. */
void markup_section(FILE *file, const char *title, const char *format, ...) G_GNUC_PRINTF(3, 4);

struct tile {
    const char *label;
    const char *value;
};

/* A row of large figures. */
void markup_tiles(FILE *file, const struct tile *tiles, size_t count);

/* A table whose first column has names and whose others have numbers. A row ends in a bar whose
 * length is share, from 0 to 1. */
void markup_table_begin(FILE *file, const char *const *headings, size_t count);
void markup_table_row(FILE *file, const char *const *cells, size_t count, double share);
void markup_table_end(FILE *file);

#endif
