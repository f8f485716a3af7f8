#include "elf/segments.h"

#include <string.h>

enum { MOST_SEGMENTS = 64 };

static const Elf64_Phdr *segment_at(const struct elf *elf, uint64_t address) {
  BUFFER_EACH(&elf->segments, const Elf64_Phdr, segment) {
    if (address - segment->p_vaddr < segment->p_filesz) return segment;
  }
  return NULL;
}

const unsigned char *elf_bytes(const struct elf *elf, uint64_t address, size_t *room) {
  const Elf64_Phdr *segment = segment_at(elf, address);
  *room = segment ? segment->p_filesz - (address - segment->p_vaddr) : 0;
  return segment ? elf->file + segment->p_offset + (address - segment->p_vaddr) : NULL;
}

bool elf_read(const struct elf *elf, uint64_t address, void *into, size_t size) {
  size_t room;
  const unsigned char *bytes = elf_bytes(elf, address, &room);
  if (!bytes || room < size) return false;
  memcpy(into, bytes, size);
  return true;
}

bool elf_is_constant(const struct elf *elf, uint64_t address) {
  const Elf64_Phdr *segment = segment_at(elf, address);
  return segment && !(segment->p_flags & PF_W);
}

const char *elf_import_at(const struct elf *elf, uint64_t slot) {
  const struct elf_import *import = buffer_floor(&elf->imports, sizeof *import, slot);
  return import && import->slot == slot ? import->name : NULL;
}

static void read_imports(struct elf *elf, const uint64_t *tags, uint64_t table, uint64_t size) {
  Elf64_Rela entry;
  Elf64_Sym symbol;
  for (uint64_t at = 0; at < size && elf_read(elf, table + at, &entry, sizeof entry);
       at += sizeof entry) {
    uint64_t type = ELF64_R_TYPE(entry.r_info), number = ELF64_R_SYM(entry.r_info);
    if ((type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) ||
        !elf_read(elf, tags[DT_SYMTAB] + number * sizeof symbol, &symbol, sizeof symbol))
      continue;
    size_t room;
    const char *name = (const char *)elf_bytes(elf, tags[DT_STRTAB] + symbol.st_name, &room);
    if (name && memchr(name, 0, room))
      BUFFER_PUSH(&elf->imports, struct elf_import, entry.r_offset, name);
  }
}

static const char *read_dynamic(struct elf *elf, uint64_t address) {
  uint64_t tags[DT_NUM] = {0};
  for (Elf64_Dyn entry; elf_read(elf, address, &entry, sizeof entry) && entry.d_tag != DT_NULL;
       address += sizeof entry)
    if ((uint64_t)entry.d_tag < DT_NUM)
      tags[entry.d_tag] = entry.d_tag == DT_TEXTREL ? 1 : entry.d_un.d_val;
  if (tags[DT_TEXTREL] || (tags[DT_FLAGS] & DF_TEXTREL))
    return "its code is changed as it is loaded (text relocations)";
  read_imports(elf, tags, tags[DT_JMPREL], tags[DT_PLTRELSZ]);
  read_imports(elf, tags, tags[DT_RELA], tags[DT_RELASZ]);
  buffer_sort(&elf->imports, sizeof(struct elf_import));
  return NULL;
}

static const char *add_segment(struct elf *elf, const Elf64_Phdr *segment, size_t size) {
  if (segment->p_offset > size || segment->p_filesz > size - segment->p_offset ||
      segment->p_vaddr >> 47 || BUFFER_COUNT(&elf->segments, Elf64_Phdr) == MOST_SEGMENTS)
    return "it is truncated or damaged";
  buffer_add(&elf->segments, segment, sizeof *segment);
  if (!(segment->p_flags & PF_X)) return NULL;
  if (segment->p_flags & PF_W) return "its code is writable, so it may be packed or change itself";
  if (elf->code.p_type) return "its code lies in several segments";
  elf->code = *segment;
  return NULL;
}

const char *elf_open(struct elf *elf, const unsigned char *file, size_t size) {
  *elf = (struct elf){.file = file};
  Elf64_Ehdr header;
  Elf64_Phdr segment;
  if (size < sizeof header || memcmp(file, ELFMAG, SELFMAG) != 0) return "it is not an ELF file";
  memcpy(&header, file, sizeof header);
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_X86_64)
    return "it is not for x86-64";
  if (header.e_phoff > size || header.e_phnum * sizeof segment > size - header.e_phoff)
    return "it is truncated or damaged";
  elf->fixed = header.e_type == ET_EXEC;
  uint64_t dynamic = 0;
  for (size_t i = 0; i < header.e_phnum; i++) {
    memcpy(&segment, file + header.e_phoff + i * sizeof segment, sizeof segment);
    const char *problem = segment.p_type == PT_LOAD ? add_segment(elf, &segment, size) : NULL;
    if (problem) return problem;
    if (segment.p_type == PT_DYNAMIC) dynamic = segment.p_vaddr;
    if (segment.p_type == PT_GNU_EH_FRAME) elf->unwind_index = segment.p_vaddr;
  }
  return dynamic ? read_dynamic(elf, dynamic) : "it is not dynamically linked";
}

void elf_close(struct elf *elf) {
  buffer_free(&elf->segments);
  buffer_free(&elf->imports);
}
