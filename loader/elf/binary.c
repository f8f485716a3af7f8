#include "elf/binary.h"

#include "elf/sections.h"
#include "rettoken-abi.h"
#include "util/engine.h"
#include "util/files.h"
#include "util/util.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

static bool holds(struct section section, const char *string) {
  return section.bytes && memmem(section.bytes, section.size, string, strlen(string) + 1);
}

static bool needs(struct section dynamic, struct section names, const char *library) {
  size_t length = strlen(library) + 1;
  Elf64_Dyn entry;
  for (size_t at = 0; dynamic.bytes && names.bytes && at + sizeof entry <= dynamic.size;
       at += sizeof entry) {
    memcpy(&entry, dynamic.bytes + at, sizeof entry);
    size_t name = entry.d_un.d_val;
    if (entry.d_tag == DT_NEEDED && name < names.size && length <= names.size - name &&
        memcmp(names.bytes + name, library, length) == 0)
      return true;
  }
  return false;
}

static bool is_script(const char *path) {
  char *start = file_head(path, 2);
  bool found = start && after(start, "#!");
  free(start);
  return found;
}

struct image image_read(const char *path) {
  struct section units = section_read(path, "rettoken_units"),
                 names = section_read(path, ".dynstr"), linker = section_read(path, ".interp");
  struct image image = {
      .checks = section_read(path, "rettoken_checks").size,
      .edges = section_read(path, "rettoken_edges").size,
      .linker = linker.bytes ? checked(strndup((const char *)linker.bytes, linker.size)) : NULL,
      .script = is_script(path),
      .links_runtime = needs(section_read(path, ".dynamic"), names, "libminshadow.so"),
  };
  for (uint32_t unit; units.bytes && (image.units + 1) * sizeof unit <= units.size; image.units++) {
    memcpy(&unit, units.bytes + image.units * sizeof unit, sizeof unit);
    image.flags |= unit;
  }
  image.shared_input = image.flags & RETTOKEN_UNIT_INPUT;
  if (image.units || image.links_runtime) return image;
  /* If afl-fuzz saw these names whole in the loader, it would take the exit statuses 23 and 86 of
   * every program for crashes. */
  for (const char *letter = "amtl"; *letter; letter++)
    image.other_sanitizer |= holds(names, format("__%csan_init", *letter));
  image.other_server = holds(section_read(path, ".rodata"), engine_server_marker()) ||
                       holds(section_read(path, ".text"), engine_server_marker());
  /* AFL's compilers mark only the loop, which such a harness has. */
  image.shared_input =
      image.other_server && holds(section_read(path, ".rodata"), engine_loop_marker());
  return image;
}

const char *image_mode(const struct image *image) {
  if (image->flags & RETTOKEN_UNIT_UNINIT) return "uninit";
#define MODE(name, flag)                                                                           \
  if (image->flags & (flag)) return #name;
  RETTOKEN_MODES(MODE)
  return "none";
}
