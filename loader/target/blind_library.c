#include "target/blind_library.h"

#include "elf/binary.h"
#include "elf/libraries.h"
#include "elf/sections.h"
#include "elf/system_libraries.h"
#include "util/util.h"

#include <string.h>

/* A program with less code than this can do little but call a library, however small that is. */
enum { THIN_PROGRAM = 4 << 10 };

static size_t code_size(const char *path) {
  struct elf_file file = elf_file_open(path);
  size_t size = section_find(&file, ".text").size;
  elf_file_close(&file);
  return size;
}

/* As --library takes it: libxml2 for libxml2.so.2. */
static const char *short_name(const char *name) {
  const char *start = basename(name), *end = strstr(start, ".so");
  return end ? format("%.*s", (int)(end - start), start) : start;
}

/* The sizes of the code are the only evidence. A library counts if the program itself links it, and
 * it has more code than all that the fuzzer sees. */
const char *blind_library_trouble(const char *program) {
  struct elf_file file = elf_file_open(program);
  size_t seen = code_size(program), largest = 0;
  struct library blind = {0};
  char *listing = library_listing_in(program, NULL, NULL);
  for (struct library library; library_next(&listing, &library);) {
    if (is_system_library(library.name)) continue;
    size_t size = code_size(library.path);
    if (binary_read(library.path).units) {
      seen += size;
    } else if (size > largest && elf_file_needs(&file, library.name)) {
      largest = size;
      blind = library;
    }
  }
  elf_file_close(&file);
  if (!largest || (largest <= seen && seen >= THIN_PROGRAM)) return NULL;
  const char *remedy = binary_read(program).units
                           ? "build that library with rettoken-gcc too, or add --library=%s to a "
                             "plain build of the program"
                           : "add --library=%s";
  return format("most of the work may be in %s, which gives the fuzzer no coverage; %s",
                basename(blind.name), format(remedy, short_name(blind.name)));
}
