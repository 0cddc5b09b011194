/* What mpiacct-report writes. */
#ifndef MPIACCT_REPORT_PAGES_H
#define MPIACCT_REPORT_PAGES_H

#include "accounting/cli/report/question.h"

/* One report, in any layout. What a person should know of it goes to standard error. */
bool page_table(const struct question *question, FILE *file, struct error *error);

/* These two are of all reports together. The second writes something even if it fails. */
bool page_site(const struct question *question, FILE *file, struct error *error);
bool page_prometheus(const struct question *question, FILE *file, struct error *error);

#endif
