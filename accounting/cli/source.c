#include "accounting/cli/source.h"

#include "accounting/wire/link.h"
#include "common/clock.h"

enum { ANSWER_SECONDS = 30 };

const struct flag source_flags[] = {
    {0, "db", "FILE", flag_set_text, 0, 0, "read this store, not the collector (or MPIACCT_DB)"},
    {0},
};

const char *source_default_path(void)
{
    const char *const path = g_getenv("MPIACCT_DB");

    return path && *path ? path : NULL;
}

static uint64_t after(uint64_t seconds)
{
    return monotonic_ns() + seconds * NS_PER_S;
}

static bool converse(struct link *link, const Query__Request *request,
                     const struct store_reader *reader, struct error *error)
{
    uint8_t *const packed = g_malloc(query__request__get_packed_size(request));
    const size_t size = query__request__pack(request, packed);
    struct link_reply reply;
    bool got = link_ask(link, FRAME_QUERY, packed, size, &reply, after(ANSWER_SECONDS), error);

    g_free(packed);
    for (; got; got = link_receive(link, &reply, after(ANSWER_SECONDS), error)) {
        if (reply.type == FRAME_END)
            return true;
        if (reply.type != FRAME_ROWS)
            return fail(error, "the collector answers with a message of type %d", reply.type);
        if (!reader->take_page(reader->context, reply.body, reply.size, error))
            return false;
    }
    return false;
}

static bool query_collector(const Query__Request *request, const struct store_reader *reader,
                            struct error *error)
{
    struct config config;
    struct link *link = NULL;

    if (config_load(&config, NULL, error)) {
        config_add_slurm(&config);
        link = link_create(&config, error);
    }
    const bool ok = link && converse(link, request, reader, error);
    link_destroy(link);
    config_clear(&config);
    return ok;
}

bool source_query(const char *path, const Query__Request *request,
                  const struct store_reader *reader, struct error *error)
{
    if (!path)
        return query_collector(request, reader, error);
    struct store *const store = store_create(path, STORE_READ, error);
    const bool ok = store && store_query(store, request, reader, error);
    store_destroy(store);
    return ok;
}

static void destroy_page(void *page)
{
    query__page__free_unpacked(page, NULL);
}

GPtrArray *source_pages_create(void)
{
    return g_ptr_array_new_with_free_func(destroy_page);
}

const Query__Page *source_keep_page(GPtrArray *pages, const uint8_t *data, size_t size,
                                    struct error *error)
{
    Query__Page *const page = query__page__unpack(NULL, size, data);

    if (page)
        g_ptr_array_add(pages, page);
    else
        error_set(error, "the answer is corrupt");
    return page;
}
