/* Who may see whose jobs. Any thread may use it. */
#ifndef MPIACCT_COLLECTOR_PRIVACY_H
#define MPIACCT_COLLECTOR_PRIVACY_H

#include "accounting/collector/helper.h"

struct privacy;

/* helper is NULL on a cluster without slurmdbd. */
struct privacy *privacy_create(const struct helper *helper);
void privacy_destroy(struct privacy *privacy);

/* One user for the time of one query. Set the first four members, and zero the rest. */
struct viewer {
    struct privacy *privacy;
    const struct config *config;
    uid_t uid;
    bool for_report; /* then PrivateData=usage hides others too */
    bool looked_up;
    bool sees_all;
    char *accounts; /* that the user coordinates */
};

/* The first job of another user may take a question to slurmdbd. account may be NULL. */
bool viewer_may_see(struct viewer *viewer, uint32_t owner, const char *account);
void viewer_clear(struct viewer *viewer);

#endif
