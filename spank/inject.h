/* A task's environment. These run in the task, as its user, just before exec. */
#ifndef MPIACCT_SPANK_INJECT_H
#define MPIACCT_SPANK_INJECT_H

#include "spank/option.h"

void inject_shim(spank_t spank, const struct config *config, const struct choice *choice,
                 const char *socket_path);

/* Takes out what a step that is not measured has inherited from one that is. */
void inject_nothing(spank_t spank, const struct config *config);

#endif
