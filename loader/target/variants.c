#include "target/variants.h"

#include "elf/binary.h"
#include "elf/sections.h"
#include "rettoken-abi.h"
#include "target/target.h"
#include "util/mode_names.h"
#include "util/util.h"

#include <stdlib.h>
#include <string.h>

static const char *paths[MODE_COUNT]; /* NULL for a mode without a build */

static const char *name_of(enum mode mode) { return mode_row_of(mode)->name; }

void variants_add(const char *argument) {
  char *path = checked(strdup(argument));
  enum mode mode = mode_named(strsep(&path, "="));
  if (!path || !*path || mode == MODE_COUNT || !mode_row_of(mode)->variant)
    fail(STATUS_USAGE, "--variant %s: write MODE=PATH, where MODE is %s", argument,
         mode_names(true));
  if (paths[mode]) fail(STATUS_USAGE, "--variant names mode %s twice; keep one", name_of(mode));
  paths[mode] = path;
}

/* The mode that a program was built in. Fails if runs cannot switch to or from that mode. */
static enum mode built_as(const char *path) {
  enum mode mode = mode_of(binary_read(path).flags);
  if (mode_row_of(mode)->checks == CHECKS_NONE)
    fail(STATUS_USAGE,
         "%s has no checks, so it cannot take part in switching; build it with rettoken-gcc", path);
  if (!mode_row_of(mode)->variant)
    fail(STATUS_USAGE, "%s is in mode %s, which cannot take part in switching; fuzz it alone", path,
         name_of(mode));
  return mode;
}

/* The plugin sums up each object's code in a way that does not depend on the mode. */
static bool have_same_code_hash(const char *path, const char *other_path) {
  struct elf_file file = elf_file_open(path), other = elf_file_open(other_path);
  struct section ours = section_find(&file, RETTOKEN_CODE_HASH_SECTION);
  struct section theirs = section_find(&other, RETTOKEN_CODE_HASH_SECTION);
  bool same = ours.bytes && theirs.bytes && ours.size == theirs.size &&
              memcmp(ours.bytes, theirs.bytes, ours.size) == 0;
  elf_file_close(&other);
  elf_file_close(&file);
  return same;
}

static void require_same_program(const char *program, enum mode mode) {
  const char *path = paths[mode];
  target_require_preloadable(path);
  enum mode actual = built_as(path);
  if (actual != mode)
    fail(STATUS_USAGE, "%s was built in mode %s, not %s; build it with RETTOKEN_MODE=%s", path,
         name_of(actual), name_of(mode), name_of(mode));
  if (!have_same_code_hash(program, path))
    fail(STATUS_USAGE,
         "%s is not the same program as %s; build both from the same source with the same flags, "
         "changing only RETTOKEN_MODE",
         path, program);
}

static const char *variable_for(enum mode mode) {
  return format(RETTOKEN_VARIANT_PREFIX "%s", name_of(mode));
}

void variants_check(const char *program) {
  for (enum mode mode = 0; mode < MODE_COUNT; mode++)
    if (paths[mode]) require_same_program(program, mode);
}

void variants_announce(const char *program) {
  variants_check(program);
  bool any = false;
  for (enum mode mode = 0; mode < MODE_COUNT; mode++) {
    unsetenv(variable_for(mode));
    any |= paths[mode] != NULL;
  }
  if (!any) return;
  paths[built_as(program)] = program;
  for (enum mode mode = 0; mode < MODE_COUNT; mode++)
    if (paths[mode]) set_variable(variable_for(mode), checked(realpath(paths[mode], NULL)));
}
