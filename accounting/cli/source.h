/* Where answers come from: the collector, or a store's file. */
#ifndef MPIACCT_CLI_SOURCE_H
#define MPIACCT_CLI_SOURCE_H

#include <glib.h>

#include "accounting/cli/flags.h"
#include "accounting/store/store.h"

/* --db, whose setting is a const char * that starts as source_default_path(). */
extern const struct flag source_flags[];

/* $MPIACCT_DB, or NULL. */
const char *source_default_path(void);

/* Hands each page of the answer to reader. With no path, asks the collector. */
bool source_query(const char *path, const Query__Request *request,
                  const struct store_reader *reader, struct error *error);

/* An array that owns unpacked pages. */
GPtrArray *source_pages_create(void);

/* Unpacks a page into that array, or returns NULL. */
const Query__Page *source_keep_page(GPtrArray *pages, const uint8_t *data, size_t size,
                                    struct error *error);

#endif
