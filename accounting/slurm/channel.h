/* How mpiacctd talks to mpiacct-slurm, the child process that makes all calls to slurmdbd.
 *
 * The child is run as `mpiacct-slurm STORE CLUSTER FIELD`, where FIELD is an enum summary_field. It
 * opens the store itself. What it writes to standard error goes to the collector's log. */
#ifndef MPIACCT_SLURM_CHANNEL_H
#define MPIACCT_SLURM_CHANNEL_H

#include <stdbool.h>
#include <stdint.h>

enum {
    /* An eventfd that says that records have been stored. */
    CHANNEL_WAKE_FD = 3,
    /* A SOCK_SEQPACKET socket. The child answers each uint32_t uid with a struct rights. */
    CHANNEL_RIGHTS_FD = 4,
};

/* What slurmdbd would let one user see. */
struct rights {
    uint32_t uid;
    bool known;        /* false if slurmdbd gave no answer */
    bool private_jobs; /* slurmdbd.conf has PrivateData=jobs */
    bool private_usage;
    bool is_operator;
    char accounts[32768]; /* that the user coordinates, comma-separated; sent up to the NUL */
};

#endif
