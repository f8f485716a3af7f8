#include "target/variants.h"

#include "elf/binary.h"
#include "elf/sections.h"
#include "rettoken-abi.h"
#include "target/target.h"
#include "util/util.h"

#include <stdlib.h>
#include <string.h>

static struct variant {
  const char *mode;
  unsigned flag;
  const char *path;
} variants[] = {
#define MODE(name, flag) {#name, flag, NULL},
    RETTOKEN_MODES(MODE){0}};

void variants_add(const char *argument) {
  char *path = checked(strdup(argument));
  const char *mode = strsep(&path, "=");
  struct variant *variant = variants;
  while (variant->mode && strcmp(variant->mode, mode) != 0) variant++;
  if (!path || !*path || !variant->mode)
    fail(STATUS_USAGE, "--variant %s: write MODE=PATH, where MODE is token, lite, shadow or tree",
         argument);
  if (variant->path) fail(STATUS_USAGE, "--variant names mode %s twice; keep one", mode);
  variant->path = path;
}

/* The row for the mode that a program was built in. */
static struct variant *built_as(const char *path) {
  unsigned flags = image_read(path).flags;
  if (flags & RETTOKEN_UNIT_UNINIT)
    fail(STATUS_USAGE, "%s is in mode uninit, which cannot take part in switching; fuzz it alone",
         path);
  struct variant *variant = variants;
  while (variant->mode && !(flags & variant->flag)) variant++;
  if (!variant->mode)
    fail(STATUS_USAGE,
         "%s has no checks, so it cannot take part in switching; build it with "
         "rettoken-gcc",
         path);
  return variant;
}

/* The plugin sums up each object's code in a way that does not depend on the mode. */
static bool have_same_shape(const char *path, const char *other_path) {
  struct elf_file file = elf_file_open(path), other = elf_file_open(other_path);
  struct section ours = section_find(&file, RETTOKEN_SHAPE_SECTION);
  struct section theirs = section_find(&other, RETTOKEN_SHAPE_SECTION);
  bool same = ours.bytes && theirs.bytes && ours.size == theirs.size &&
              memcmp(ours.bytes, theirs.bytes, ours.size) == 0;
  elf_file_close(&other);
  elf_file_close(&file);
  return same;
}

static void require_same_program(const char *program, const struct variant *variant) {
  target_require_preloadable(variant->path);
  const char *mode = built_as(variant->path)->mode;
  if (mode != variant->mode)
    fail(STATUS_USAGE, "%s was built in mode %s, not %s; build it with RETTOKEN_MODE=%s",
         variant->path, mode, variant->mode, variant->mode);
  if (!have_same_shape(program, variant->path))
    fail(STATUS_USAGE,
         "%s is not the same program as %s; build both from the same source with the same flags, "
         "changing only RETTOKEN_MODE",
         variant->path, program);
}

void variants_announce(const char *program) {
  bool any = false;
  for (const struct variant *variant = variants; variant->mode; variant++) {
    unsetenv(format(RETTOKEN_VARIANT_PREFIX "%s", variant->mode));
    if (variant->path) require_same_program(program, variant);
    any |= variant->path != NULL;
  }
  if (!any) return;
  built_as(program)->path = program;
  for (const struct variant *variant = variants; variant->mode; variant++)
    if (variant->path)
      set_variable(format(RETTOKEN_VARIANT_PREFIX "%s", variant->mode),
                   checked(realpath(variant->path, NULL)));
}
