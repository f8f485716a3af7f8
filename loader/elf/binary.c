#include "elf/binary.h"

#include "elf/sections.h"
#include "rettoken-abi.h"
#include "util/engine.h"
#include "util/files.h"
#include "util/util.h"

#include <stdlib.h>
#include <string.h>

static bool is_script(const char *path) {
  char *start = file_head(path, 2);
  bool found = start && after(start, "#!");
  free(start);
  return found;
}

static void read_units(const struct elf_file *file, struct binary *binary) {
  struct section units = section_find(file, "rettoken_units");
  for (uint32_t unit; units.bytes && (binary->units + 1) * sizeof unit <= units.size;
       binary->units++) {
    memcpy(&unit, units.bytes + binary->units * sizeof unit, sizeof unit);
    binary->flags |= unit;
  }
  binary->shared_input = binary->flags & RETTOKEN_UNIT_INPUT;
}

static void find_other_instrumentation(const struct elf_file *file, struct binary *binary) {
  /* The names are put together here because afl-fuzz searches the file that it runs for them. If it
   * found them in the loader, it would take the exit statuses 23 and 86 for crashes. */
  for (const char *letter = "amtl"; *letter; letter++)
    binary->other_sanitizer |= section_holds(file, ".dynstr", format("__%csan_init", *letter));
  binary->other_server = section_holds(file, ".rodata", engine_server_marker()) ||
                         section_holds(file, ".text", engine_server_marker());
  /* AFL's compilers leave no mark for input in shared memory. A harness that takes it has a
   * persistent loop, and they do mark that. */
  binary->shared_input =
      binary->other_server && section_holds(file, ".rodata", engine_loop_marker());
}

struct binary binary_read(const char *path) {
  struct elf_file file = elf_file_open(path);
  struct section linker = section_find(&file, ".interp");
  struct binary binary = {
      .checks = section_find(&file, "rettoken_checks").size,
      .edges = section_find(&file, "rettoken_edges").size,
      .linker = linker.bytes ? checked(strndup((const char *)linker.bytes, linker.size)) : NULL,
      .script = is_script(path),
      .links_runtime = elf_file_needs(&file, "libminshadow.so"),
  };
  read_units(&file, &binary);
  if (!binary.units && !binary.links_runtime) find_other_instrumentation(&file, &binary);
  elf_file_close(&file);
  return binary;
}

const struct mode_row *binary_mode(const struct binary *binary) {
  return mode_row_of(mode_of(binary->flags));
}
