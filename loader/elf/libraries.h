/* The shared libraries that a program is linked with. */
#ifndef RETTOKEN_LOADER_ELF_LIBRARIES_H
#define RETTOKEN_LOADER_ELF_LIBRARIES_H

#include <stdbool.h>

struct library {
  const char *name, *path;
};

/* What the dynamic linker prints for --list, as a new string; NULL if it prints nothing. */
char *library_listing(const char *program);

/* The same for the commands that start children, and "" if there is no listing. `directory` and
 * `preload` are the program's folder and LD_PRELOAD; NULL stands for ours. */
char *library_listing_in(const char *program, const char *directory, const char *preload);

/* Takes the next library off such a listing, which is cut up in place. Listing runs none of the
 * libraries' code. */
bool library_next(char **listing, struct library *library);

/* The real path for a library's path, or for its name in the program, with or without ".so" and a
 * version. Fails if there is none. */
const char *library_find(const char *program, const char *name);

#endif
