/* How the collector is doing, for mpiacct-report --prometheus. */
#ifndef MPIACCT_COLLECTOR_HEALTH_H
#define MPIACCT_COLLECTOR_HEALTH_H

#include "accounting/collector/writer.h"

/* Hands the reader a page of gauges. */
bool health_tell(struct store *store, const struct config *config, struct writer *writer,
                 const struct store_reader *reader, struct error *error);

#endif
