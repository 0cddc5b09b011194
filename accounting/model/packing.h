/* Bytes on their way into the store or an answer. */
#ifndef MPIACCT_MODEL_PACKING_H
#define MPIACCT_MODEL_PACKING_H

#include <glib.h>

#include "accounting/model/query.pb-c.h"

/* A page of an answer is sent once it has this many bytes. */
enum { PACKING_PAGE_SIZE = 64 << 10 };

/* Packed messages of one type that follow each other read as one, with their lists joined. */
void packing_append(GByteArray *bytes, const ProtobufCMessage *message);

/* Makes a packed Query__Page one item longer. */
void packing_append_item(GByteArray *page, Query__Item *item);

GBytes *packing_compress(const void *data, size_t size);

/* Returns NULL if the data are corrupt, or would make more than most bytes. */
GBytes *packing_expand(const void *data, size_t size, size_t most);

#endif
