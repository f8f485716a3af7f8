/* Tells the libraries that every program has from those that are under test. */
#ifndef RETTOKEN_LOADER_ELF_SYSTEM_LIBRARIES_H
#define RETTOKEN_LOADER_ELF_SYSTEM_LIBRARIES_H

#include <stdbool.h>

/* Whether the path names a sanitizer's runtime, or a part of the C or C++ library. */
bool is_system_library(const char *path);

#endif
