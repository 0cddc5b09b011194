/* A new store for each test, and what mpiacct prints from it. It is a file, or under
 * scripts/with-mariadb a database of that server. */
#ifndef MPIACCT_TESTS_SCRATCH_STORE_H
#define MPIACCT_TESTS_SCRATCH_STORE_H

#include "accounting/cli/show.h"
#include "accounting/store/store.h"
#include "tests/unit/made_up.h"
#include "tests/unit/unit.h"

#define CLUSTER "demo"
#define STORE_TEST(name) cmocka_unit_test_setup_teardown(name, scratch_set_up, scratch_tear_down)

extern struct scratch {
    char *directory;
    char *path; /* or address */
    struct store *store;
} scratch;

int scratch_set_up(void **state);
int scratch_tear_down(void **state);

bool scratch_is_mariadb(void);
void scratch_tell_server(const char *statement);

/* Room for another store of the same kind. Free the text with g_free. */
char *scratch_location(const char *name);

void scratch_add_packed(GBytes *packed);
void scratch_add(const struct made_up *record);
#define ADD(...) scratch_add(&(struct made_up){__VA_ARGS__})

/* Like `mpiacct -nP --noconvert -j JOBS -o FORMAT`, with -X unless steps is set. */
struct asked {
    const char *jobs;
    const char *format;
    enum view view;
    bool steps;
    bool duplicates;
    const struct style *style;
    const char *sort;
    const char *filter[2]; /* a list and its items, as for selection_add */
};

/* The text is valid until the next call. */
const char *scratch_show(const struct asked *asked);
#define SHOW(...) scratch_show(&(struct asked){.jobs = __VA_ARGS__})

#endif
