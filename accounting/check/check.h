/* mpiacct-admin check: tests this host's part of an installation, and changes nothing. */
#ifndef MPIACCT_CHECK_CHECK_H
#define MPIACCT_CHECK_CHECK_H

#include "common/config.h"

/* Prints its findings, each problem with its fix. Reads the configuration itself, since a bad one
 * is a finding. Returns false if a test failed; warnings do not count. */
bool check_host(struct error *error);

#endif
