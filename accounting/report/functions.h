/* Which names are those of MPI functions. A job can put any into its counters, and the site's sums
 * must not grow with them. */
#ifndef MPIACCT_REPORT_FUNCTIONS_H
#define MPIACCT_REPORT_FUNCTIONS_H

/* The name itself, or "(other)". */
const char *function_or_other(const char *name);

#endif
