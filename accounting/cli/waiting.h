/* Splits the time of one function in one size class into transfer and waiting. It is an estimate:
 * no clock in a rank can tell when its peer was ready. */
#ifndef MPIACCT_CLI_WAITING_H
#define MPIACCT_CLI_WAITING_H

#include "common/record.h"

/* At most call->time_ns. The rest of that is waiting. */
uint64_t waiting_transfer_ns(const Record__Call *call);

#endif
