/* An ELF file's sections, by name, and the symbols and dependencies that they list. A file that is
 * not of 64 bits, or whose section headers are missing or damaged, has no sections. */
#ifndef RETTOKEN_LOADER_ELF_SECTIONS_H
#define RETTOKEN_LOADER_ELF_SECTIONS_H

#include "elf/file.h"

struct section {
  const unsigned char *bytes; /* NULL if it is missing, or takes no room in the file */
  size_t size;                /* 0 if it is missing */
};

struct section section_find(const struct elf_file *file, const char *name);

/* The address that it was linked for; 0 if it is missing. */
uint64_t section_address(const struct elf_file *file, const char *name);

/* Whether any section is loaded into those addresses. */
bool sections_overlap(const struct elf_file *file, uint64_t start, uint64_t size);

/* Whether the section holds the string, with its zero byte, anywhere. */
bool section_holds(const struct elf_file *file, const char *name, const char *string);

/* Whether the dynamic symbol table defines a function of that name. */
bool elf_file_exports(const struct elf_file *file, const char *function);

/* Whether either symbol table does. */
bool elf_file_defines(const struct elf_file *file, const char *function);

/* Whether a DT_NEEDED entry names the library. */
bool elf_file_needs(const struct elf_file *file, const char *library);

#endif
