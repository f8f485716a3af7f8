#include "engines/libfuzzer/program.h"

#include "elf/binary.h"
#include "elf/sections.h"
#include "elf/segments.h"
#include "harness.h"
#include "rettoken-abi.h"
#include "util/files.h"
#include "util/util.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

const char *libfuzzer_library(void) {
  const char *folder = library_folder();
  return folder_has(folder, RETTOKEN_LIBFUZZER_FILE) ? path_in(folder, RETTOKEN_LIBFUZZER_FILE)
                                                     : NULL;
}

static bool has_library_beside(const char *program) {
  char *path = realpath(program, NULL);
  bool found = path && folder_has(dirname(path), RETTOKEN_LIBFUZZER_FILE);
  free(path);
  return found;
}

static const char *obstacle_for(const char *program, const struct binary *binary, bool is_harness) {
  if (!is_harness) return "it is not a harness; link one with rettoken-gcc -fsanitize=fuzzer";
  if (!(binary->flags & RETTOKEN_UNIT_LIBFUZZER))
    return binary->units ? "it does not have the main function of this rettoken; link it again "
                           "with rettoken-gcc -fsanitize=fuzzer"
                         : "another compiler built it; build it with rettoken-gcc "
                           "-fsanitize=fuzzer";
  if (!libfuzzer_library() && !has_library_beside(program))
    return "rettoken was built without libFuzzer; " LIBFUZZER_REMEDY;
  return NULL;
}

/* The address of the `struct rettoken_harness` that the program exports, or 0. */
static uint64_t find_description(const struct elf_file *file) {
  struct section table = section_find(file, ".dynsym"), names = section_find(file, ".dynstr");
  static const char name[] = "__rettoken_harness";
  Elf_Data *symbols =
      table.bytes ? elf_file_table(file, table.bytes - file->bytes, table.size, ELF_T_SYM) : NULL;
  GElf_Sym symbol;
  for (int i = 0; names.bytes && gelf_getsym(symbols, i, &symbol); i++)
    if (symbol.st_name + sizeof name <= names.size &&
        memcmp(names.bytes + symbol.st_name, name, sizeof name) == 0)
      return symbol.st_value;
  return 0;
}

/* Whether a pointer of the program's will point into the program. Its value is in the file, or with
 * some linkers only in its relocation. */
static bool is_set(const struct segments *elf, uint64_t address) {
  uint64_t value = 0;
  segments_read(elf, address, &value, sizeof value);
  struct section table = section_find(elf->file, ".rela.dyn");
  Elf_Data *relocations = table.bytes ? elf_file_table(elf->file, table.bytes - elf->file->bytes,
                                                       table.size, ELF_T_RELA)
                                      : NULL;
  GElf_Rela entry;
  for (int i = 0; !value && gelf_getrela(relocations, i, &entry); i++)
    if (entry.r_offset == address && GELF_R_TYPE(entry.r_info) == R_X86_64_RELATIVE)
      value = entry.r_addend;
  return value;
}

/* A stripped program has lost the functions' names, but still describes itself to the runtime. */
static bool has_mutator(const struct elf_file *file) {
  if (elf_file_defines(file, "LLVMFuzzerCustomMutator") ||
      elf_file_defines(file, "LLVMFuzzerCustomCrossOver"))
    return true;
  uint64_t harness = find_description(file);
  struct segments elf;
  segments_open(&elf, file);
  bool found =
      harness && (is_set(&elf, harness + offsetof(struct rettoken_harness, custom_mutator)) ||
                  is_set(&elf, harness + offsetof(struct rettoken_harness, custom_cross_over)));
  segments_close(&elf);
  return found;
}

struct harness harness_read(const char *program) {
  struct binary binary = binary_read(program);
  struct elf_file file = elf_file_open(program);
  struct harness harness = {.is_harness = (binary.flags & RETTOKEN_UNIT_LIBFUZZER) ||
                                          elf_file_defines(&file, "LLVMFuzzerTestOneInput"),
                            .has_mutator = has_mutator(&file)};
  elf_file_close(&file);
  harness.obstacle = obstacle_for(program, &binary, harness.is_harness);
  return harness;
}
