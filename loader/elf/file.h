/* An ELF file, opened with libelf. Nothing in it is trusted. One that is damaged, or is no ELF file
 * at all, still opens, and merely lacks the parts that cannot be read. */
#ifndef RETTOKEN_LOADER_ELF_FILE_H
#define RETTOKEN_LOADER_ELF_FILE_H

#include <gelf.h>
#include <stdbool.h>

struct elf_file {
  unsigned char *bytes; /* NULL if the file is empty, or cannot be mapped */
  size_t size;
  Elf *handle; /* NULL unless it starts with an ELF header */
  GElf_Ehdr header;
  unsigned char class; /* ELFCLASS64, or what else the file claims to be */
  bool mapped;
};

/* Fails if the file cannot be read. */
struct elf_file elf_file_open(const char *path);

/* The same for a file in memory, which is borrowed. It may write to the first EI_NIDENT bytes. */
struct elf_file elf_file_from_memory(unsigned char *bytes, size_t size);

/* Ends the life of all that the functions below have returned for the file. */
void elf_file_close(struct elf_file *file);

bool elf_file_is_x86_64(const struct elf_file *file);

/* Whether that many bytes at that offset lie within the file. */
bool elf_file_has(const struct elf_file *file, uint64_t offset, uint64_t size);

/* Part of the file as a table for gelf_getsym and its kin; NULL if it lies outside the file. */
Elf_Data *elf_file_table(const struct elf_file *file, uint64_t offset, uint64_t size,
                         Elf_Type type);

/* Returns false if the file ends before that program header does. */
bool elf_file_segment(const struct elf_file *file, size_t index, GElf_Phdr *segment);

#endif
