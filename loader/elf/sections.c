#include "elf/sections.h"

#include <string.h>

static struct section contents_of(const struct elf_file *file, const GElf_Shdr *header) {
  if (!elf_file_has(file, header->sh_offset, header->sh_size)) return (struct section){NULL, 0};
  return (struct section){file->bytes + header->sh_offset, header->sh_size};
}

/* Whether a string table has `wanted` at that offset. */
static bool string_is(struct section strings, uint64_t offset, const char *wanted) {
  size_t length = strlen(wanted) + 1;
  return strings.bytes && offset < strings.size && length <= strings.size - offset &&
         memcmp(strings.bytes + offset, wanted, length) == 0;
}

static bool find_header(const struct elf_file *file, const char *name, GElf_Shdr *header) {
  size_t index;
  if (file->class != ELFCLASS64 || elf_getshdrstrndx(file->handle, &index) != 0 ||
      !gelf_getshdr(elf_getscn(file->handle, index), header))
    return false;
  struct section names = contents_of(file, header);
  for (Elf_Scn *section = NULL; (section = elf_nextscn(file->handle, section));)
    if (gelf_getshdr(section, header) && string_is(names, header->sh_name, name)) return true;
  return false;
}

struct section section_find(const struct elf_file *file, const char *name) {
  GElf_Shdr header;
  if (!find_header(file, name, &header)) return (struct section){NULL, 0};
  if (header.sh_type == SHT_NOBITS) return (struct section){NULL, header.sh_size};
  return contents_of(file, &header);
}

uint64_t section_address(const struct elf_file *file, const char *name) {
  GElf_Shdr header;
  return find_header(file, name, &header) ? header.sh_addr : 0;
}

bool sections_overlap(const struct elf_file *file, uint64_t start, uint64_t size) {
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; size && (section = elf_nextscn(file->handle, section));)
    if (gelf_getshdr(section, &header) && (header.sh_flags & (SHF_ALLOC | SHF_TLS)) == SHF_ALLOC &&
        header.sh_size && header.sh_addr < start + size && start < header.sh_addr + header.sh_size)
      return true;
  return false;
}

bool section_holds(const struct elf_file *file, const char *name, const char *string) {
  struct section section = section_find(file, name);
  return section.bytes && memmem(section.bytes, section.size, string, strlen(string) + 1);
}

/* NULL if the section is missing, which libelf's getters take for an empty table. */
static Elf_Data *table_in(const struct elf_file *file, const char *name, Elf_Type type) {
  struct section section = section_find(file, name);
  return section.bytes ? elf_file_table(file, section.bytes - file->bytes, section.size, type)
                       : NULL;
}

static bool table_defines(Elf_Data *symbols, struct section names, const char *function) {
  GElf_Sym symbol;
  for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
    int type = GELF_ST_TYPE(symbol.st_info);
    if (symbol.st_shndx != SHN_UNDEF && (type == STT_FUNC || type == STT_GNU_IFUNC) &&
        string_is(names, symbol.st_name, function))
      return true;
  }
  return false;
}

bool elf_file_exports(const struct elf_file *file, const char *function) {
  return table_defines(table_in(file, ".dynsym", ELF_T_SYM), section_find(file, ".dynstr"),
                       function);
}

bool elf_file_defines(const struct elf_file *file, const char *function) {
  return elf_file_exports(file, function) || table_defines(table_in(file, ".symtab", ELF_T_SYM),
                                                           section_find(file, ".strtab"), function);
}

bool elf_file_needs(const struct elf_file *file, const char *library) {
  Elf_Data *dynamic = table_in(file, ".dynamic", ELF_T_DYN);
  struct section names = section_find(file, ".dynstr");
  GElf_Dyn entry;
  for (int i = 0; gelf_getdyn(dynamic, i, &entry); i++)
    if (entry.d_tag == DT_NEEDED && string_is(names, entry.d_un.d_val, library)) return true;
  return false;
}
