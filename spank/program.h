#ifndef MPIACCT_SPANK_PROGRAM_H
#define MPIACCT_SPANK_PROGRAM_H

/* Why the loader will not preload the shim into a command, or NULL if we see no reason. It opens
 * the user's file, so it must run as the user. search_path may be NULL. */
const char *program_obstacle(const char *command, const char *search_path);

#endif
