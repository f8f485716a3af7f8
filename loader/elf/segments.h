/* A program or library as the dynamic linker sees it. Section headers are not needed. Addresses are
 * the file's own, and nothing in the file is trusted. */
#ifndef RETTOKEN_LOADER_ELF_SEGMENTS_H
#define RETTOKEN_LOADER_ELF_SEGMENTS_H

#include "util/buffer.h"

#include <elf.h>
#include <stdbool.h>

struct elf_import {
  uint64_t slot; /* in the global offset table */
  const char *name;
};

struct elf {
  const unsigned char *file;
  struct buffer segments; /* of Elf64_Phdr: those that are loaded */
  struct buffer imports;  /* of elf_import, by slot */
  Elf64_Phdr code;
  uint64_t unwind_index; /* .eh_frame_hdr */
  bool fixed;            /* it is not position-independent */
};

/* Returns what rules the file out, or NULL. It must be closed either way. */
const char *elf_open(struct elf *elf, const unsigned char *file, size_t size);
void elf_close(struct elf *elf);

/* The file's bytes for an address, and how many follow in its segment; NULL and 0 if none. */
const unsigned char *elf_bytes(const struct elf *elf, uint64_t address, size_t *room);
bool elf_read(const struct elf *elf, uint64_t address, void *into, size_t size);
bool elf_is_constant(const struct elf *elf, uint64_t address);

/* NULL if no import has that slot. */
const char *elf_import_at(const struct elf *elf, uint64_t slot);

#endif
