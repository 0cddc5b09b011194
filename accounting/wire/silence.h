/* A host's memory of collectors that have kept it waiting, so that one process pays for finding
 * out and the next ones do not. A note lasts SILENCE_S. */
#ifndef MPIACCT_WIRE_SILENCE_H
#define MPIACCT_WIRE_SILENCE_H

#include "common/config.h"

enum { SILENCE_S = 60 };

/* In place of a host's name: no collector has answered in time, whatever the cause. */
#define SILENCE_OF_ALL "@all"

void silence_note(const struct config *config, const char *host);
void silence_forget(const struct config *config, const char *host);
bool silence_is_noted(const struct config *config, const char *host);

#endif
