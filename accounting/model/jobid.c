#include "accounting/model/jobid.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "accounting/model/hostlist.h"
#include "common/record.h"
#include "common/text.h"

#define STEP_EXTERN UINT32_C(0xfffffffc)

static const struct {
    const char *name;
    uint32_t id;
} named_steps[] = {
    {"batch", STEP_BATCH},
    {"interactive", STEP_INTERACTIVE},
    {"extern", STEP_EXTERN},
};

static bool parse_number(const char *text, uint32_t max, uint32_t *number)
{
    uint64_t value;

    if (!text_to_number(text, max, &value))
        return false;
    *number = (uint32_t)value;
    return true;
}

static bool parse_step(const char *text, uint32_t *step_id)
{
    for (size_t i = 0; i < G_N_ELEMENTS(named_steps); i++)
        if (strcmp(text, named_steps[i].name) == 0) {
            *step_id = named_steps[i].id;
            return true;
        }
    return parse_number(text, INT32_MAX, step_id);
}

/* Ends text at mark, and returns what came after it, or NULL. */
static const char *cut(char *text, const char *mark)
{
    strsep(&text, mark);
    return text;
}

static bool parse(const char *id, Query__Selector *selector)
{
    g_autofree char *job = g_strdup(id);
    const char *const step = cut(job, ".");
    const char *const task = cut(job, "_");
    const char *const offset = task ? NULL : cut(job, "+");

    query__selector__init(selector);
    selector->has_step_id = step != NULL;
    selector->has_array_task = task != NULL;
    selector->has_het_offset = offset != NULL;
    return parse_number(job, UINT32_MAX, &selector->job_id) && selector->job_id > 0 &&
           (!step || parse_step(step, &selector->step_id)) &&
           (!task || parse_number(task, UINT32_MAX, &selector->array_task)) &&
           (!offset || parse_number(offset, UINT32_MAX, &selector->het_offset));
}

static bool add_id(const char *id, void *context)
{
    /* They must fit into one request. */
    enum { MOST_IDS = 50000 };
    GPtrArray *const selectors = context;
    Query__Selector selector;

    if (selectors->len >= MOST_IDS || !parse(id, &selector))
        return false;
    g_ptr_array_add(selectors, g_memdup2(&selector, sizeof selector));
    return true;
}

bool jobid_parse_list(const char *list, GPtrArray *selectors, struct error *error)
{
    const unsigned before = selectors->len;

    if (!hostlist_each(list, add_id, selectors))
        return fail(error,
                    "\"%.60s\" is not a job id or a list of up to 50,000: write 42, 42.0, "
                    "42.batch, 42_7, 42_[1-9] or 42+1",
                    list);
    return selectors->len > before || fail(error, "-j needs a job id, such as 42 or 42.0");
}

static void format_step(uint32_t step_id, char *text, size_t size)
{
    for (size_t i = 0; i < G_N_ELEMENTS(named_steps); i++)
        if (step_id == named_steps[i].id) {
            snprintf(text, size, ".%s", named_steps[i].name);
            return;
        }
    snprintf(text, size, ".%" PRIu32, step_id);
}

void jobid_format(const Query__Selector *selector, char id[JOB_ID_SIZE])
{
    if (selector->has_array_task)
        snprintf(id, JOB_ID_SIZE, "%" PRIu32 "_%" PRIu32, selector->job_id, selector->array_task);
    else if (selector->has_het_offset)
        snprintf(id, JOB_ID_SIZE, "%" PRIu32 "+%" PRIu32, selector->job_id, selector->het_offset);
    else
        snprintf(id, JOB_ID_SIZE, "%" PRIu32, selector->job_id);
    if (selector->has_step_id)
        format_step(selector->step_id, id + strlen(id), JOB_ID_SIZE - strlen(id));
}

Query__Selector jobid_select(const Query__Job *job, const Query__Step *step, bool raw)
{
    const Query__Details *const details = job->details;
    Query__Selector selector = QUERY__SELECTOR__INIT;

    selector.job_id = job->raw_id;
    if (!raw && details->has_array_id) {
        selector.job_id = (uint32_t)details->array_id;
        selector.has_array_task = true;
        selector.array_task = (uint32_t)details->array_task;
    } else if (!raw && details->has_het_id) {
        selector.job_id = (uint32_t)details->het_id;
        selector.has_het_offset = true;
        selector.het_offset = (uint32_t)details->het_offset;
    }
    selector.has_step_id = step != NULL;
    selector.step_id = step ? step->step_id : 0;
    return selector;
}

void jobid_of(const Query__Job *job, const Query__Step *step, bool raw, char id[JOB_ID_SIZE])
{
    const Query__Selector selector = jobid_select(job, step, raw);

    jobid_format(&selector, id);
}
