/* What a 32-bit program preloads in place of the shim: nothing. The loader would otherwise complain
 * on its stderr. */
typedef int nothing;
