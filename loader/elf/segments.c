#include "elf/segments.h"

#include <limits.h>
#include <string.h>

enum { MOST_SEGMENTS = 64 };

static const GElf_Phdr *segment_at(const struct segments *elf, uint64_t address) {
  BUFFER_EACH(&elf->loaded, const GElf_Phdr, segment) {
    if (address - segment->p_vaddr < segment->p_filesz) return segment;
  }
  return NULL;
}

const unsigned char *segments_bytes(const struct segments *elf, uint64_t address, size_t *room) {
  const GElf_Phdr *segment = segment_at(elf, address);
  *room = segment ? segment->p_filesz - (address - segment->p_vaddr) : 0;
  return segment ? elf->file->bytes + segment->p_offset + (address - segment->p_vaddr) : NULL;
}

bool segments_read(const struct segments *elf, uint64_t address, void *into, size_t size) {
  size_t room;
  const unsigned char *bytes = segments_bytes(elf, address, &room);
  if (!bytes || room < size) return false;
  memcpy(into, bytes, size);
  return true;
}

bool segments_is_constant(const struct segments *elf, uint64_t address) {
  const GElf_Phdr *segment = segment_at(elf, address);
  return segment && !(segment->p_flags & PF_W);
}

const char *segments_import_at(const struct segments *elf, uint64_t slot) {
  const struct elf_import *import = buffer_floor(&elf->imports, sizeof *import, slot);
  return import && import->slot == slot ? import->name : NULL;
}

/* A table that starts at an address. It runs to the end of its segment, since the dynamic section
 * gives no size for the symbols. NULL if nothing is loaded there. */
static Elf_Data *table_at(const struct segments *elf, uint64_t address, Elf_Type type) {
  size_t room;
  const unsigned char *bytes = segments_bytes(elf, address, &room);
  return bytes ? elf_file_table(elf->file, bytes - elf->file->bytes, room, type) : NULL;
}

static void read_imports(struct segments *elf, const uint64_t *tags, uint64_t table,
                         uint64_t size) {
  Elf_Data *relocations = table_at(elf, table, ELF_T_RELA);
  Elf_Data *symbols = table_at(elf, tags[DT_SYMTAB], ELF_T_SYM);
  GElf_Rela entry;
  GElf_Sym symbol;
  for (int i = 0; i * sizeof entry < size && gelf_getrela(relocations, i, &entry); i++) {
    uint64_t type = GELF_R_TYPE(entry.r_info), number = GELF_R_SYM(entry.r_info);
    if ((type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) || number > INT_MAX ||
        !gelf_getsym(symbols, (int)number, &symbol))
      continue;
    size_t room;
    const char *name = (const char *)segments_bytes(elf, tags[DT_STRTAB] + symbol.st_name, &room);
    if (name && memchr(name, 0, room))
      BUFFER_PUSH(&elf->imports, struct elf_import, entry.r_offset, name);
  }
}

static const char *read_dynamic(struct segments *elf, uint64_t address) {
  uint64_t tags[DT_NUM] = {0};
  Elf_Data *dynamic = table_at(elf, address, ELF_T_DYN);
  GElf_Dyn entry;
  for (int i = 0; gelf_getdyn(dynamic, i, &entry) && entry.d_tag != DT_NULL; i++)
    if ((uint64_t)entry.d_tag < DT_NUM)
      tags[entry.d_tag] = entry.d_tag == DT_TEXTREL ? 1 : entry.d_un.d_val;
  if (tags[DT_TEXTREL] || (tags[DT_FLAGS] & DF_TEXTREL))
    return "its code is changed as it is loaded (text relocations)";
  read_imports(elf, tags, tags[DT_JMPREL], tags[DT_PLTRELSZ]);
  read_imports(elf, tags, tags[DT_RELA], tags[DT_RELASZ]);
  buffer_sort(&elf->imports, sizeof(struct elf_import));
  return NULL;
}

static const char *add_segment(struct segments *elf, const GElf_Phdr *segment) {
  if (!elf_file_has(elf->file, segment->p_offset, segment->p_filesz) || segment->p_vaddr >> 47 ||
      BUFFER_COUNT(&elf->loaded, GElf_Phdr) == MOST_SEGMENTS)
    return "it is truncated or damaged";
  buffer_add(&elf->loaded, segment, sizeof *segment);
  if (!(segment->p_flags & PF_X)) return NULL;
  if (segment->p_flags & PF_W) return "its code is writable, so it may be packed or change itself";
  if (elf->code.p_type) return "its code lies in several segments";
  elf->code = *segment;
  return NULL;
}

const char *segments_open(struct segments *elf, const struct elf_file *file) {
  *elf = (struct segments){.file = file};
  const GElf_Ehdr *header = &file->header;
  GElf_Phdr segment;
  if (!file->handle) return "it is not an ELF file";
  if (!elf_file_is_x86_64(file)) return "it is not for x86-64";
  if (!elf_file_has(file, header->e_phoff, header->e_phnum * sizeof segment))
    return "it is truncated or damaged";
  elf->fixed = header->e_type == ET_EXEC;
  uint64_t dynamic = 0;
  for (size_t i = 0; i < header->e_phnum && elf_file_segment(file, i, &segment); i++) {
    const char *problem = segment.p_type == PT_LOAD ? add_segment(elf, &segment) : NULL;
    if (problem) return problem;
    if (segment.p_type == PT_DYNAMIC) dynamic = segment.p_vaddr;
    if (segment.p_type == PT_GNU_EH_FRAME) elf->eh_frame_hdr = segment.p_vaddr;
  }
  return dynamic ? read_dynamic(elf, dynamic) : "it is not dynamically linked";
}

void segments_close(struct segments *elf) {
  buffer_free(&elf->loaded);
  buffer_free(&elf->imports);
}
