/* Asks for jobs and prints a view of them. */
#ifndef MPIACCT_CLI_SHOW_H
#define MPIACCT_CLI_SHOW_H

#include "accounting/cli/selection.h"
#include "accounting/cli/views.h"

struct show {
    const char *db; /* a store's file, or NULL for the collector */
    enum view view;
    GPtrArray *selectors;
    struct selection selection; /* at first, any job of any time */
    GArray *columns;            /* if there are none, show_run adds the view's own */
    enum preset preset;
    const char *sort;
    bool allocations; /* jobs without their steps */
    bool duplicates;
    struct style style;
    row_visitor *visit; /* if set, takes the rows in place of the file */
    void *context;
};

/* The store is $MPIACCT_DB, if that is set. */
void show_init(struct show *show);
void show_clear(struct show *show);

/* Writes the rows to file, and what a person should know of them to standard error. */
bool show_run(struct show *show, FILE *file, struct error *error);

/* For -j, whose setting is selectors. */
flag_action show_add_jobs;

/* Their settings are a struct show. Like --help, -e prints and exits. */
extern const struct flag show_column_flags[];

/* What show_run asks. It points into show. */
Query__Request show_request(const struct show *show);

/* Why one of the selectors may have found nothing. */
void show_explain_unmatched(const struct show *show, const Query__Selector *selector,
                            struct error *reason);

#endif
