/* Some programs learn whether they have MPI, or one of its newer functions, from a weak reference.
 * The shim's symbols would fool them into calling what is not there. */
#ifndef MPIACCT_PMPI_SHIM_WEAK_H
#define MPIACCT_PMPI_SHIM_WEAK_H

/* Makes each weak reference null again that only the shim has satisfied. It also runs as the
 * process starts. */
void weak_clear_references(void);

#endif
