/* The charts of a job's web page, each with its heading. */
#ifndef MPIACCT_DIAGNOSIS_FIGURES_H
#define MPIACCT_DIAGNOSIS_FIGURES_H

#include <stdio.h>

#include "accounting/cli/diagnosis/findings.h"

void figure_ranks(FILE *file, const struct rank_range *run);
void figure_traffic(FILE *file, const struct traffic *traffic);
void figure_sizes(FILE *file, const struct size_class sizes[RECORD_SIZE_CLASSES]);
void figure_peers(FILE *file, const struct matrix *matrix);

#endif
