/* A record as the store keeps it and queries return it: packed, then compressed with zstd. */
#ifndef MPIACCT_STORE_BLOB_H
#define MPIACCT_STORE_BLOB_H

#include <glib.h>

#include "common/record.h"

/* Returns NULL if memory ran out. */
GBytes *blob_compress(const uint8_t *record, size_t size);

/* Free the record with record_destroy. */
bool blob_unpack(const void *blob, size_t size, Record__Node **record, struct error *error);

#endif
