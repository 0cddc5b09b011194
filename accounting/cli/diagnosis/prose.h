/* Text for a terminal of 80 columns. */
#ifndef MPIACCT_DIAGNOSIS_PROSE_H
#define MPIACCT_DIAGNOSIS_PROSE_H

#include <glib.h>
#include <stdio.h>

/* Writes "label:" and then the text, wrapped between words, with every line starting at indent. */
void prose_item(FILE *file, int indent, const char *label, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Writes each line as a note. */
void prose_notes(FILE *file, const GPtrArray *lines);

#endif
