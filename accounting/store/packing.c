#include "accounting/store/packing.h"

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

GBytes *packing_compress(const void *data, size_t size)
{
    const size_t room = ZSTD_compressBound(size);
    void *const packed = g_malloc(room);
    const size_t used = ZSTD_compress(packed, room, data, size, LEVEL);

    if (ZSTD_isError(used))
        g_error("%s", ZSTD_getErrorName(used)); /* out of memory, as in g_malloc */
    return g_bytes_new_take(g_realloc(packed, used), used);
}

GBytes *packing_expand(const void *data, size_t size, size_t most)
{
    const unsigned long long whole = ZSTD_getFrameContentSize(data, size);
    g_autofree void *plain = whole <= most ? g_malloc(whole) : NULL;

    if (!plain || ZSTD_decompress(plain, whole, data, size) != whole)
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&plain), whole);
}
