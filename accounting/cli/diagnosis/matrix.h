/* Who sent how much to whom in one run. Neighbouring ranks share a row and a column where there
 * are many, so its size does not grow with the run's. */
#ifndef MPIACCT_DIAGNOSIS_MATRIX_H
#define MPIACCT_DIAGNOSIS_MATRIX_H

#include "common/record.h"

struct matrix_cell {
    uint64_t sent;
    uint64_t messages;
};

struct matrix {
    uint64_t run; /* its id */
    uint32_t ranks;
    uint32_t span;              /* the ranks in a row or column; the last may have fewer */
    uint32_t side;              /* the rows, and the columns */
    struct matrix_cell cells[]; /* a row for each span of senders */
};

/* Free it with g_free. */
struct matrix *matrix_create(const Record__Run *run);

/* Leaves out peers in other runs. */
void matrix_add(struct matrix *matrix, uint32_t sender, const Record__Peers *peers);

#endif
