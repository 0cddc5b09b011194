/* sacct's options that choose jobs other than by id, and its defaults for them. */
#ifndef MPIACCT_CLI_SELECTION_H
#define MPIACCT_CLI_SELECTION_H

#include <glib.h>
#include <time.h>

#include "accounting/cli/flags.h"
#include "accounting/model/query.pb-c.h"

struct selection {
    Query__Filter filter; /* owns its lists */
    bool all_users;
    bool narrowed; /* an option has ruled some jobs out */
};

/* Their settings are a struct selection. */
extern const struct flag selection_flags[];

/* For -M. With no text, all clusters. */
flag_action selection_add_clusters;

void selection_init(struct selection *selection);
void selection_clear(struct selection *selection);

/* Adds the items of a comma-separated text to the filter's list of that name in query.proto.
 * Users, groups, states and nodes are written as for sacct. */
bool selection_add(struct selection *selection, const char *name, const char *text,
                   struct error *error);

/* Fills in sacct's defaults for users and times, which depend on whether there are job ids. */
bool selection_complete(struct selection *selection, bool by_id, time_t now, struct error *error);

#endif
