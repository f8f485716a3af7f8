#include "target/plan.h"

#include "elf/binary.h"
#include "elf/file.h"
#include "elf/libraries.h"
#include "rewrite/software.h"
#include "target/hardware.h"
#include "util/engine.h"
#include "util/util.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static enum coverage_source chosen;
static const char *libraries[PLAN_MOST_IMAGES - 1];
static size_t library_count;

void plan_choose(enum coverage_source source) { chosen = source; }

void plan_add_library(const char *name) {
  if (library_count == LENGTH_OF(libraries))
    fail(STATUS_USAGE, "--library is given more than %zu times; name fewer", library_count);
  libraries[library_count++] = name;
}

bool plan_has_libraries(void) { return library_count; }

/* The program's path, and then each library's, once. */
static size_t list_files(const char *program, const char **paths) {
  size_t count = 0;
  paths[count++] = program;
  for (size_t i = 0; i < library_count; i++) {
    const char *path = library_find(program, libraries[i]);
    if (is_one_of(basename(path), "libc.so.6|ld-linux-x86-64.so.2|libminshadow.so"))
      fail(STATUS_USAGE, "--library=%s: the runtime itself runs that code; leave it out",
           libraries[i]);
    size_t same = 1;
    while (same < count && strcmp(paths[same], path) != 0) same++;
    if (same == count) paths[count++] = path;
  }
  return count;
}

/* Settles --coverage=auto. Naming a library asks for software coverage. Otherwise a plan is made
 * only under a fuzzer, and only for a program with no instrumentation. The result is then still
 * auto, and the runtime decides. */
static enum coverage_source resolve(const struct binary *binary) {
  if (chosen != COVERAGE_AUTO) return chosen;
  if (library_count) return COVERAGE_SOFTWARE;
  bool built_for_it = binary->units || binary->links_runtime || binary->other_server;
  return built_for_it || binary->script || !engine_is_attached() ? COVERAGE_COMPILED
                                                                 : COVERAGE_AUTO;
}

/* Adds a file's software coverage to the plan. Under auto a failure is only noted, since the
 * program's libraries may have compiled coverage. */
static void patch(const char *path, enum coverage_source source, struct buffer *plan,
                  struct plan_image *image) {
  struct elf_file file = elf_file_open(path);
  const char *problem = binary_read(path).units
                            ? "it was built with the plugin, so use --coverage=compiled"
                            : software_plan(&file, plan, image);
  elf_file_close(&file);
  if (problem && source == COVERAGE_SOFTWARE)
    fail(STATUS_CANNOT_RUN, "cannot give %s software coverage: %s", path, problem);
  if (problem) note("%s gets no software coverage: %s", path, problem);
}

static void hand_over(const struct buffer *plan) {
  int fd = memfd_create("rettoken-plan", 0);
  FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
  if (!file || fwrite(plan->bytes, plan->size, 1, file) != 1 || fflush(file) != 0)
    fail(STATUS_FAILED, "cannot keep the plan for tracing in memory: %s", strerror(errno));
  set_variable(PLAN_VARIABLE, format("%d", fd));
}

void plan_announce(const char *program) {
  unsetenv(PLAN_VARIABLE);
  struct binary binary = binary_read(program);
  struct plan header = {.source = resolve(&binary)};
  if (header.source == COVERAGE_COMPILED && library_count)
    fail(STATUS_USAGE, "--library has no meaning with --coverage=compiled; drop one of them");
  if (header.source == COVERAGE_COMPILED) return;
  if (binary.script)
    fail(STATUS_CANNOT_RUN,
         "%s is a script, not an ELF program, so it has no code to trace; name the program that it "
         "starts",
         program);

  header.hardware = hardware_require(header.source);
  const char *paths[PLAN_MOST_IMAGES];
  struct plan_image images[PLAN_MOST_IMAGES] = {0};
  header.image_count = list_files(program, paths);
  struct buffer plan = {0};
  buffer_add(&plan, &header, sizeof header);
  buffer_add(&plan, images, header.image_count * sizeof *images);
  for (size_t i = 0; i < header.image_count; i++) {
    const char *path = i ? paths[i] : "";
    images[i].path = buffer_add_part(&plan, path, strlen(path) + 1);
    if (header.source <= COVERAGE_SOFTWARE) patch(paths[i], header.source, &plan, &images[i]);
  }
  memcpy(plan.bytes + sizeof header, images, header.image_count * sizeof *images);
  hand_over(&plan);
  buffer_free(&plan);
}
