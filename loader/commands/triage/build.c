#include "commands/triage/build.h"

#include "elf/binary.h"
#include "elf/libraries.h"
#include "elf/system_libraries.h"
#include "engines/afl/folders.h"
#include "findings/signature.h"
#include "util/files.h"
#include "util/hash.h"
#include "util/util.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A file's ctime. Unlike its mtime, this is new even after `cp -p` or `mv` of an older build. */
static int64_t time_of_change(const char *path) {
  struct stat file;
  return stat(path, &file) == 0 ? nanoseconds(file.st_ctim) : 0;
}

static bool build_has(const struct build *build, const char *path) {
  for (size_t i = 0; i < build->files.count; i++)
    if (file_is(build->files.items[i], path)) return true;
  return false;
}

static void build_add(struct build *build, const char *path) {
  if (build_has(build, path)) return;
  uint64_t hash = HASH_START;
  struct stat file;
  if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || !file_hash(path, &hash)) {
    build->incomplete = true;
    return;
  }
  arguments_add(&build->files, format("%s", path));
  build->hash += hash;
  if (time_of_change(path) > build->changed) build->changed = time_of_change(path);
}

struct build build_of_program(const struct invocation *invocation, bool named) {
  struct build build = {.named = named};
  build_add(&build, invocation->path);
  char *listing = library_listing_in(invocation->path, invocation->directory, NULL);
  for (struct library library; library_next(&listing, &library);)
    if (!is_system_library(library.name))
      build_add(&build, path_in(invocation->directory, library.path));
  return build;
}

/* Whether the module is another build of the program or of a library that it links, as when the
 * user names a fixed copy. */
static bool is_replaced(const struct build *program, const char *module) {
  const struct arguments *files = &program->files;
  for (size_t i = 1; i < files->count; i++) {
    char *real = realpath(files->items[i], NULL);
    bool alike = strcmp(basename(module), basename(files->items[i])) == 0 ||
                 (real && strcmp(basename(module), basename(real)) == 0);
    free(real);
    if (alike) return true;
  }
  return program->named && binary_read(module).linker && !binary_read(files->items[0]).script;
}

/* Adds the modules that only the stack shows: opened libraries, and programs that were started. The
 * result has no list of files. */
static struct build with_stack(const struct build *program, const struct finding *finding) {
  struct build build = *program;
  build.files = (struct arguments){0};
  for (size_t i = 0; i < program->files.count; i++)
    arguments_add(&build.files, program->files.items[i]);
  for (size_t i = 0; i < finding->depth && !build.incomplete; i++) {
    const struct frame *frame = &finding->frames[i];
    if (!frame->module || !frame_is_own(frame) || build_has(&build, frame->module)) continue;
    build_add(&build, frame->module);
    build.incomplete = build.incomplete || is_replaced(program, frame->module);
  }
  free((void *)build.files.items);
  build.files = (struct arguments){0};
  return build;
}

/* The latest time at which the files of the report's run can have been loaded. A fork server keeps
 * the files that it started with, even if they are rebuilt while it runs. */
static int64_t time_of_loading(const char *report) {
  struct stat file;
  if (stat(report, &file) != 0) return 0;
  int64_t written = nanoseconds(file.st_mtim);
  const char *name = strrchr(report, '/');
  int64_t start = campaign_last_start(format("%.*s/..", (int)(name - report), report));
  return start && start < written ? start : written;
}

static bool stack_changed_after(const struct finding *finding, int64_t time) {
  for (size_t i = 0; i < finding->depth; i++) {
    const struct frame *frame = &finding->frames[i];
    if (frame->module && frame_is_own(frame) && time_of_change(frame->module) > time) return true;
  }
  return false;
}

/* A folder that is read-only goes without the record. */
static void write_record(const char *record, const char *line) {
  FILE *out = fopen(record, "wxe");
  if (!out) return;
  fprintf(out, "%s\n", line);
  fclose(out);
}

bool build_made_report(const struct build *program, const char *report, const char *record,
                       const struct finding *finding) {
  struct build build = with_stack(program, finding);
  if (build.incomplete) return false;
  const char *hash = format("%016" PRIx64, build.hash), *recorded = file_line(record);
  if (recorded && *recorded) return strcmp(recorded, hash) == 0;
  int64_t loaded = time_of_loading(report);
  bool current = build.changed <= loaded;
  /* Record the answer now, since resuming the campaign changes the times that it rests on. That
   * goes for a build that is gone, too. */
  if (stack_changed_after(finding, loaded))
    write_record(record, "gone");
  else if (current && !program->named)
    write_record(record, hash);
  return current;
}
