#include "accounting/store/blob.h"

#include <zstd.h>

enum { LEVEL = 1 };

GBytes *blob_compress(const uint8_t *record, size_t size)
{
    const size_t room = ZSTD_compressBound(size);
    g_autofree void *blob = g_malloc(room);
    const size_t used = ZSTD_compress(blob, room, record, size, LEVEL);

    return ZSTD_isError(used) ? NULL : g_bytes_new(blob, used);
}

bool blob_unpack(const void *blob, size_t size, Record__Node **record, struct error *error)
{
    const unsigned long long packed_size = ZSTD_getFrameContentSize(blob, size);
    g_autofree uint8_t *packed = packed_size <= RECORD_MAX_SIZE ? g_malloc(packed_size) : NULL;

    *record = NULL;
    if (!packed || ZSTD_decompress(packed, packed_size, blob, size) != packed_size)
        return fail(error, "a stored record is corrupt");
    return record_unpack(packed, packed_size, record, error);
}
