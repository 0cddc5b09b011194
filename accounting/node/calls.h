/* A table of calls with one row for each function and size class, in that order. */
#ifndef MPIACCT_NODE_CALLS_H
#define MPIACCT_NODE_CALLS_H

#include "common/ledger.h"
#include "common/record.h"

/* Rows move, so call.function is set only by calls_list. */
struct call_row {
    Record__Call call;
    char name[LEDGER_NAME_SIZE];
};

struct calls {
    struct call_row *rows;
    size_t count;
};

int call_row_compare(const void *a, const void *b);

/* Adds part to total. Returns false, and changes nothing, if memory runs out or total would get
 * more rows than MPI has functions and sizes. */
bool calls_add(struct calls *total, const struct calls *part);

/* Fills in list, which has room for each row, as protobuf-c wants it. */
void calls_list(const struct calls *calls, Record__Call **list);

void calls_clear(struct calls *calls);

#endif
