#include "accounting/model/packing.h"

#include <zstd.h>

enum { LEVEL = 1 };

void packing_append(GByteArray *bytes, const ProtobufCMessage *message)
{
    const unsigned used = bytes->len;

    g_byte_array_set_size(bytes, used + (unsigned)protobuf_c_message_get_packed_size(message));
    protobuf_c_message_pack(message, bytes->data + used);
}

void packing_append_item(GByteArray *page, Query__Item *item)
{
    Query__Page one = QUERY__PAGE__INIT;

    one.n_items = 1;
    one.items = &item;
    packing_append(page, &one.base);
}

static void free_compressor(void *context)
{
    ZSTD_freeCCtx(context);
}

static void free_expander(void *context)
{
    ZSTD_freeDCtx(context);
}

/* Each thread keeps zstd's contexts, since a new one costs as much as a small record. */
static GPrivate compressor = G_PRIVATE_INIT(free_compressor);
static GPrivate expander = G_PRIVATE_INIT(free_expander);

static void *keep(GPrivate *key, void *context)
{
    if (!context)
        g_error("out of memory"); /* as in g_malloc */
    g_private_set(key, context);
    return context;
}

#define CONTEXT(key, create) (g_private_get(key) ? g_private_get(key) : keep(key, create()))

GBytes *packing_compress(const void *data, size_t size)
{
    const size_t room = ZSTD_compressBound(size);
    void *const packed = g_malloc(room);
    const size_t used =
        ZSTD_compressCCtx(CONTEXT(&compressor, ZSTD_createCCtx), packed, room, data, size, LEVEL);

    if (ZSTD_isError(used))
        g_error("%s", ZSTD_getErrorName(used)); /* out of memory, as in g_malloc */
    return g_bytes_new_take(g_realloc(packed, used), used);
}

GBytes *packing_expand(const void *data, size_t size, size_t most)
{
    const unsigned long long whole = ZSTD_getFrameContentSize(data, size);
    g_autofree void *plain = whole <= most ? g_malloc(whole) : NULL;

    if (!plain ||
        ZSTD_decompressDCtx(CONTEXT(&expander, ZSTD_createDCtx), plain, whole, data, size) != whole)
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&plain), whole);
}
