#ifndef MPIACCT_PMPI_BACKEND_IDENTITY_H
#define MPIACCT_PMPI_BACKEND_IDENTITY_H

#include "common/ledger.h"

/* Writes down which rank of which run this is, where it runs and under which library, with no
 * message sent. */
void identity_write(struct ledger_header *header, int rank, int size);

#endif
