/* A record as the store keeps it and queries return it. Its long lists of numbers, which are the
 * ranks' values and the timeline, are taken out and laid byte by byte, so that zstd sees what is
 * alike. It unpacks to the same record. */
#ifndef MPIACCT_STORE_BLOB_H
#define MPIACCT_STORE_BLOB_H

#include <glib.h>

#include "common/record.h"

/* Before compression. A number that took one byte can take eight. */
#define BLOB_MAX_PLAIN_SIZE ((size_t)3 * RECORD_MAX_SIZE)
#define BLOB_MAX_SIZE (BLOB_MAX_PLAIN_SIZE + RECORD_MAX_SIZE / 2)

/* Takes the lists out of record, which is then good only for record_destroy. */
GBytes *blob_pack(Record__Node *record);

/* Free the record with record_destroy. */
bool blob_unpack(const void *blob, size_t size, Record__Node **record, struct error *error);

#endif
