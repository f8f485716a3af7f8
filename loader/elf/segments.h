/* A program or library as the dynamic linker sees it: through its program headers, so section
 * headers are not needed. Addresses are those that the file was linked for, and nothing in the file
 * is trusted. */
#ifndef RETTOKEN_LOADER_ELF_SEGMENTS_H
#define RETTOKEN_LOADER_ELF_SEGMENTS_H

#include "elf/file.h"
#include "util/buffer.h"

#include <stdbool.h>

struct elf_import {
  uint64_t slot; /* in the global offset table */
  const char *name;
};

struct segments {
  const struct elf_file *file;
  struct buffer loaded;  /* of GElf_Phdr: those that are loaded */
  struct buffer imports; /* of elf_import, by slot */
  GElf_Phdr code;
  uint64_t eh_frame_hdr; /* .eh_frame_hdr */
  bool fixed;            /* it is not position-independent */
};

/* Returns why the file's code cannot be rewritten, or NULL. Call `segments_close` either way. */
const char *segments_open(struct segments *elf, const struct elf_file *file);
void segments_close(struct segments *elf);

/* The file's bytes for an address, and how many follow in its segment; NULL and 0 if none. */
const unsigned char *segments_bytes(const struct segments *elf, uint64_t address, size_t *room);
bool segments_read(const struct segments *elf, uint64_t address, void *into, size_t size);
bool segments_is_constant(const struct segments *elf, uint64_t address);

/* NULL if no import has that slot. */
const char *segments_import_at(const struct segments *elf, uint64_t slot);

#endif
