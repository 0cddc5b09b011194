/* The parts of a web page that needs no other file and no network. Every text that
 * these functions take is plain, valid UTF-8, and stays text. */
#ifndef MPIACCT_HTML_MARKUP_H
#define MPIACCT_HTML_MARKUP_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Like fprintf, but escapes the arguments. */
void markup(FILE *file, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A page has a script only if its tables are sortable, and reads as well without it. */
void markup_begin(FILE *file, const char *title, bool sortable);
void markup_end(FILE *file);

/* A heading, and under it a sentence on how to read what follows. */
void markup_section(FILE *file, const char *title, const char *format, ...) G_GNUC_PRINTF(3, 4);

struct tile {
    const char *label;
    const char *value;
};

/* A row of large figures. */
void markup_tiles(FILE *file, const struct tile *tiles, size_t count);

struct cell {
    const char *text;
    bool is_name;
    double size; /* by which a cell that is no name is sorted */
};

/* A row ends in a bar whose length is share, from 0 to 1. bar is the heading over those. */
void markup_table_begin(FILE *file, const struct cell *headings, size_t count, const char *bar);
void markup_table_row(FILE *file, const struct cell *cells, size_t count, double share);
void markup_table_end(FILE *file);

#endif
