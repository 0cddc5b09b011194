#include "accounting/cli/diagnosis/survey.h"

#include "accounting/cli/remarks.h"
#include "accounting/cli/source.h"
#include "accounting/store/blob.h"

static bool take_record(const struct survey *survey, const ProtobufCBinaryData *blob,
                        struct error *error)
{
    Record__Node *record;

    if (!blob_unpack(blob->data, blob->len, &record, error))
        return false;
    profile_add(survey->profiles->pdata[survey->profiles->len - 1], record);
    record_destroy(record);
    return true;
}

static bool wants_steps(const struct survey *survey)
{
    return survey->by_step || !survey->job->whole;
}

static bool take_item(struct survey *survey, const Query__Item *item, struct error *error)
{
    if (item->job && item->job->purged && survey->with_records)
        return fail(error, REMARK_PURGED, item->job->raw_id);
    if (item->job) {
        survey->job = item->job;
        if (!wants_steps(survey))
            g_ptr_array_add(survey->profiles, profile_create(item->job, NULL));
    } else if (item->step && survey->job && wants_steps(survey)) {
        g_ptr_array_add(survey->profiles, profile_create(survey->job, item->step));
    } else if (item->has_record && survey->profiles->len > 0) {
        return take_record(survey, &item->record, error);
    } else if (item->has_unmatched && !survey->lenient &&
               item->unmatched < survey->show->selectors->len) {
        show_explain_unmatched(survey->show, survey->show->selectors->pdata[item->unmatched],
                               error);
        return false;
    }
    return true;
}

static bool take_page(void *context, const uint8_t *data, size_t size, struct error *error)
{
    struct survey *const survey = context;
    const Query__Page *const page = source_keep_page(survey->pages, data, size, error);
    bool ok = page != NULL;

    for (size_t i = 0; ok && i < page->n_items; i++)
        ok = take_item(survey, page->items[i], error);
    return ok;
}

static void destroy_profile(void *profile)
{
    profile_destroy(profile);
}

bool survey_run(struct survey *survey, struct error *error)
{
    const struct store_reader reader = {.take_page = take_page, .context = survey};
    Query__Request request = show_request(survey->show);

    request.depth = survey->with_records ? QUERY__DEPTH__RECORDS : QUERY__DEPTH__STEPS;
    survey->profiles = g_ptr_array_new_with_free_func(destroy_profile);
    survey->pages = source_pages_create();
    if (!source_query(survey->show->db, &request, &reader, error))
        return false;
    for (unsigned i = 0; i < survey->profiles->len; i++)
        profile_finish(survey->profiles->pdata[i]);
    return true;
}

void survey_clear(struct survey *survey)
{
    g_clear_pointer(&survey->profiles, g_ptr_array_unref);
    g_clear_pointer(&survey->pages, g_ptr_array_unref);
}
