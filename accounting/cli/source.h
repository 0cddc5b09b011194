/* Where answers come from: the collector, or a store's file. */
#ifndef MPIACCT_CLI_SOURCE_H
#define MPIACCT_CLI_SOURCE_H

#include "accounting/store/store.h"

/* Hands each page of the answer to reader. With no path, asks the collector. */
bool source_query(const char *path, const Query__Request *request,
                  const struct store_reader *reader, struct error *error);

#endif
