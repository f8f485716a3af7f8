#include "elf/sections.h"

#include "util/util.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fits(size_t offset, size_t length, size_t size) {
  return offset <= size && length <= size - offset;
}

struct section section_find(const unsigned char *file, size_t size, const char *name) {
  const struct section missing = {NULL, 0};
  Elf64_Ehdr header;
  Elf64_Shdr names, entry;
  if (size < sizeof header) return missing;
  memcpy(&header, file, sizeof header);
  if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
      !fits(header.e_shoff, header.e_shnum * sizeof entry, size) ||
      header.e_shstrndx >= header.e_shnum)
    return missing;
  const unsigned char *table = file + header.e_shoff;
  memcpy(&names, table + header.e_shstrndx * sizeof names, sizeof names);
  if (!fits(names.sh_offset, names.sh_size, size)) return missing;
  size_t length = strlen(name) + 1;
  for (size_t i = 0; i < header.e_shnum; i++) {
    memcpy(&entry, table + i * sizeof entry, sizeof entry);
    if (!fits(entry.sh_name, length, names.sh_size) ||
        memcmp(file + names.sh_offset + entry.sh_name, name, length) != 0)
      continue;
    if (entry.sh_type == SHT_NOBITS) return (struct section){NULL, entry.sh_size};
    if (!fits(entry.sh_offset, entry.sh_size, size)) break;
    return (struct section){file + entry.sh_offset, entry.sh_size};
  }
  return missing;
}

static bool table_defines(struct section table, struct section names, const char *name) {
  size_t length = strlen(name) + 1;
  Elf64_Sym symbol;
  for (size_t at = 0; table.bytes && names.bytes && fits(at, sizeof symbol, table.size);
       at += sizeof symbol) {
    memcpy(&symbol, table.bytes + at, sizeof symbol);
    int type = ELF64_ST_TYPE(symbol.st_info);
    if (symbol.st_shndx != SHN_UNDEF && (type == STT_FUNC || type == STT_GNU_IFUNC) &&
        fits(symbol.st_name, length, names.size) &&
        memcmp(names.bytes + symbol.st_name, name, length) == 0)
      return true;
  }
  return false;
}

bool section_exports(const unsigned char *file, size_t size, const char *name) {
  return table_defines(section_find(file, size, ".dynsym"), section_find(file, size, ".dynstr"),
                       name);
}

bool section_defines(const unsigned char *file, size_t size, const char *name) {
  return section_exports(file, size, name) ||
         table_defines(section_find(file, size, ".symtab"), section_find(file, size, ".strtab"),
                       name);
}

struct section section_of_whole_file(const char *path) {
  struct stat status;
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0 || fstat(fd, &status) != 0)
    fail(STATUS_CANNOT_RUN, "cannot read %s: %s", path, strerror(errno));
  void *file = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
  close(fd);
  return file == MAP_FAILED ? (struct section){NULL, 0} : (struct section){file, status.st_size};
}

struct section section_read(const char *path, const char *name) {
  struct section file = section_of_whole_file(path);
  return file.bytes ? section_find(file.bytes, file.size, name) : file;
}
