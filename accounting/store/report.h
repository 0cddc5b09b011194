/* Answers a request for a site-wide report. For use inside the store. */
#ifndef MPIACCT_STORE_REPORT_H
#define MPIACCT_STORE_REPORT_H

#include "accounting/store/store.h"

bool report_answer(struct store *store, const Query__Request *request,
                   const struct store_reader *reader, struct error *error);

#endif
