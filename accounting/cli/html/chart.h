/* A chart of stacked columns, as SVG. Texts are as in markup.h. */
#ifndef MPIACCT_HTML_CHART_H
#define MPIACCT_HTML_CHART_H

#include <glib.h>
#include <stdio.h>

#include "accounting/cli/diagnosis/phrase.h"

enum { CHART_SERIES = 3 };

struct chart_column {
    double values[CHART_SERIES]; /* from the bottom up */
    double peak;                 /* shaded up to from the first value, if the chart names it */
    struct phrase label;         /* left out where there is no room */
    const char *group;           /* a second line of labels, or NULL; one address for each group */
    char *tip;                   /* shown on pointing at the column; the chart frees it */
};

struct chart {
    const char *title;                /* for those who cannot see it */
    const char *series[CHART_SERIES]; /* NULL for one that is not used */
    const char *peak;
    struct phrase (*format)(double value);
    enum { AXIS_COUNT, AXIS_BYTES, AXIS_MICROSECONDS } axis; /* which numbers are round */
    GArray *columns;
};

void chart_add(struct chart *chart, const struct chart_column *column);

/* Also frees the columns. */
void chart_write(struct chart *chart, FILE *file);

#endif
