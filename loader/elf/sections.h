/* The named sections of 64-bit ELF files. */
#ifndef RETTOKEN_LOADER_ELF_SECTIONS_H
#define RETTOKEN_LOADER_ELF_SECTIONS_H

#include <stdbool.h>
#include <stddef.h>

struct section {
  const unsigned char *bytes; /* NULL if it is missing, or takes no room in the file */
  size_t size;                /* 0 if it is missing */
};

/* A file that is damaged, or of another kind, has no sections. */
struct section section_find(const unsigned char *file, size_t size, const char *name);

/* Whether the dynamic symbol table defines a function of that name. */
bool section_exports(const unsigned char *file, size_t size, const char *name);

/* Whether either symbol table defines a function of that name. */
bool section_defines(const unsigned char *file, size_t size, const char *name);

/* These fail if the file cannot be read. It stays mapped. */
struct section section_of_whole_file(const char *path);
struct section section_read(const char *path, const char *name);

#endif
