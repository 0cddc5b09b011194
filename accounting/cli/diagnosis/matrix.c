#include "accounting/cli/diagnosis/matrix.h"

#include <glib.h>

enum { LONGEST_SIDE = 64 };

struct matrix *matrix_create(const Record__Run *run)
{
    const uint32_t ranks = MAX(run->size, 1);
    const uint32_t span = (ranks - 1) / LONGEST_SIDE + 1;
    const uint32_t side = (ranks - 1) / span + 1;
    struct matrix *const matrix = g_malloc0(sizeof *matrix + sizeof *matrix->cells * side * side);

    *matrix = (struct matrix){run->id, ranks, span, side};
    return matrix;
}

void matrix_add(struct matrix *matrix, uint32_t sender, const Record__Peers *peers)
{
    for (size_t i = 0; sender < matrix->ranks && i < peers->n_rank; i++) {
        if (peers->rank[i] >= matrix->ranks)
            continue;
        struct matrix_cell *const cell =
            &matrix->cells[sender / matrix->span * matrix->side + peers->rank[i] / matrix->span];
        cell->sent = metric_sum(cell->sent, peers->sent[i]);
        cell->messages = metric_sum(cell->messages, peers->messages[i]);
    }
}
