/* The ways to write profiles for a person. */
#ifndef MPIACCT_DIAGNOSIS_PAGES_H
#define MPIACCT_DIAGNOSIS_PAGES_H

#include <stdio.h>

#include "accounting/cli/diagnosis/profile.h"

/* --explain for one job. */
void page_explain(FILE *file, const struct profile *profile);

/* --explain for several. */
void page_scaling(FILE *file, const GPtrArray *profiles);

/* --summary, which needs no records. db is the store that the profile came from, or NULL. */
void page_line(FILE *file, const struct profile *profile, const char *db);

/* One line for the components of a heterogeneous step, or for a plain one. */
void page_line_of_parts(FILE *file, const GPtrArray *profiles);

/* --html. */
void page_html(FILE *file, const struct profile *profile);

/* mpiacct-stat, for a running step. */
void page_live(FILE *file, const struct profile *profile);

#endif
