/* Some programs learn whether they have MPI, or one of its newer functions, from a weak reference.
 * The shim's symbols would fool them into calling what is not there. */
#ifndef MPIACCT_PMPI_SHIM_WEAK_H
#define MPIACCT_PMPI_SHIM_WEAK_H

#include <stdbool.h>

/* Makes each weak reference null again that only the shim has satisfied. It also runs as the
 * process starts. */
void weak_clear_references(void);

/* Takes the MPI symbols for which is_missing is true out of the shim, so that objects that are
 * loaded later do not find them. */
void weak_withdraw(bool (*is_missing)(const char *name, const void *context), const void *context);

#endif
