/* Rows that wait to be read: the first megabyte in memory, and the rest in a temporary file. */
#ifndef MPIACCT_STORE_ROW_QUEUE_H
#define MPIACCT_STORE_ROW_QUEUE_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

/* All zero is an empty one. */
struct row_queue {
    GQueue in_memory;
    size_t bytes_in_memory;
    FILE *file;
    size_t rows_in_file;
    bool reading;
};

/* All rows are pushed before the first is popped. These two set errno when they fail. */
bool row_queue_push(struct row_queue *queue, const GString *row);
bool row_queue_pop(struct row_queue *queue, GString *row);

bool row_queue_is_empty(const struct row_queue *queue);
void row_queue_clear(struct row_queue *queue);

#endif
