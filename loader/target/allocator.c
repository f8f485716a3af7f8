#include "target/allocator.h"

#include "elf/libraries.h"
#include "elf/sections.h"
#include "util/util.h"

#include <string.h>
#include <unistd.h>

#define UNCHECKED "so the heap is unchecked, unless that malloc passes each call on; "

static bool defines_malloc(const char *path) {
  struct elf_file file = elf_file_open(path);
  bool found = elf_file_defines(&file, "malloc");
  elf_file_close(&file);
  return found;
}

const char *allocator_trouble(const char *program, const char *preload) {
  if (defines_malloc(program))
    return format("%s has its own malloc, " UNCHECKED "build it with the system's allocator",
                  program);
  /* The dynamic linker lists the libraries in the order in which it searches them for a symbol. So
   * only those before the runtime can take its place. */
  char *listing = library_listing_in(program, NULL, preload);
  char *runtime = strstr(listing, "libminshadow.so");
  if (!runtime) return NULL;
  *runtime = 0;
  for (struct library library; library_next(&listing, &library);)
    if (access(library.path, R_OK) == 0 && defines_malloc(library.path))
      return format("the malloc of %s comes before the runtime's, " UNCHECKED
                    "do not link or preload that library, or put `rettoken run` before the program",
                    library.path);
  return NULL;
}
