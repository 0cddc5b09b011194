/* Numbers as they read in a sentence. A phrase is returned by value, so that
 * printf("%s", phrase_bytes(n).text) needs no buffer. */
#ifndef MPIACCT_DIAGNOSIS_PHRASE_H
#define MPIACCT_DIAGNOSIS_PHRASE_H

#include <stdint.h>

struct phrase {
    char text[64];
};

struct phrase phrase_bytes(double bytes);                     /* 1.5 MiB */
struct phrase phrase_time(double us);                         /* 12 ms, 3.4 s, 2.5 h */
struct phrase phrase_percent(double share);                   /* 0.4%, 67% */
struct phrase phrase_ratio(double value);                     /* 0.67 */
struct phrase phrase_number(uint64_t number);                 /* 100,000 */
struct phrase phrase_count(uint64_t count, const char *noun); /* 1 rank, 4 ranks */

#endif
