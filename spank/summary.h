/* The line that srun prints at its end. */
#ifndef MPIACCT_SPANK_SUMMARY_H
#define MPIACCT_SPANK_SUMMARY_H

#include <slurm/spank.h>

/* In srun, once it has its step. conf is the plugin's conf=FILE, or NULL. */
void summary_prepare(spank_t spank, const char *conf);

/* As srun exits. Takes less than a second, and prints the whole line or nothing. */
void summary_print(void);

#endif
