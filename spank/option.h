/* --mpi-volume, and whether a step is measured. */
#ifndef MPIACCT_SPANK_OPTION_H
#define MPIACCT_SPANK_OPTION_H

#include <slurm/spank.h>

#include "common/config.h"
#include "common/words.h"

struct choice {
    bool measure;
    bool requested; /* by the user, rather than by Measure=all */
    struct words words;
    char text[256]; /* the words as they were given */
};

void option_register(spank_t spank);

/* The file that plugstack.conf names with conf=, or NULL. */
const char *option_conf(int argc, char **argv);

/* In slurmstepd, or in srun once it has its step. */
struct choice option_choose(spank_t spank, const struct config *config);

#endif
