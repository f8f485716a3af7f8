#include "commands/doctor/checks.h"

#include "elf/binary.h"
#include "elf/file.h"
#include "elf/libraries.h"
#include "elf/system_libraries.h"
#include "engines/libfuzzer/program.h"
#include "rettoken-abi.h"
#include "rewrite/software.h"
#include "target/allocator.h"
#include "target/blind_library.h"
#include "target/plan.h"
#include "target/run_options.h"
#include "util/child.h"
#include "util/engine.h"
#include "util/files.h"
#include "util/util.h"

#include <stdlib.h>
#include <string.h>

enum { LINKER_LIMIT_MS = 60 * 1000 };

static void check_library(const char *name, const char *path) {
  if (is_one_of(basename(name), "libminshadow.so")) return;
  struct binary binary = binary_read(path);
  if (binary.units)
    diagnose(HEALTH_OK, "library", "%s: mode %s, %zu check%s, %zu edge%s", name,
             binary_mode(&binary)->name, binary.checks, plural(binary.checks), binary.edges,
             plural(binary.edges));
  else if (is_system_library(name))
    diagnose(HEALTH_NOTE, "library", "%s is uninstrumented, as is usual for the system's", name);
  else
    diagnose(HEALTH_WARNING, "library",
             "%s is uninstrumented; to check and cover its code, build %s with rettoken-gcc", name,
             path);
}

static bool check_libraries(const char *path, const struct binary *binary) {
  if (!folder_has("", binary->linker)) {
    diagnose(HEALTH_FAILED, "library", "its dynamic linker %s is missing", binary->linker);
    return false;
  }
  char *listing, *real = realpath(path, NULL);
  const char *words[] = {binary->linker, "--list", real ?: path, NULL};
  int status = child_run((struct launch){.words = words}, LINKER_LIMIT_MS, &listing);
  free(real);
  if (status != 0) {
    diagnose(HEALTH_FAILED, "library", "%s", text_last_line(listing));
    return false;
  }
  for (struct library library; library_next(&listing, &library);)
    check_library(library.name, library.path);
  if (binary->flags & RETTOKEN_UNIT_DLOPEN)
    diagnose(HEALTH_NOTE, "library", "it calls dlopen; what it loads that way is not listed");
  return true;
}

static void check_patches(const char *path) {
  struct elf_file file = elf_file_open(path);
  struct buffer plan = {0};
  struct plan_image found = {0};
  const char *problem = software_plan(&file, &plan, &found);
  buffer_free(&plan);
  elf_file_close(&file);
  if (problem)
    diagnose(HEALTH_WARNING, "edges", "it can have no software coverage: %s", problem);
  else if (!found.branches)
    diagnose(
        HEALTH_WARNING, "edges",
        "software coverage finds no branch in it; it may have been built without unwind tables");
  else
    diagnose(found.branches_left > found.branches / 2 ? HEALTH_WARNING : HEALTH_OK, "edges",
             "software coverage counts %u of its %u branches", found.branches - found.branches_left,
             found.branches);
}

static void check_instrumentation(const char *path, const struct binary *binary) {
  if (!binary->units) {
    diagnose(HEALTH_WARNING, "mode",
             "uninstrumented, so its own accesses are not checked; build it with rettoken-gcc");
    check_patches(path);
    return;
  }
  bool checks = binary_mode(binary)->checks != CHECKS_NONE;
  diagnose(checks ? HEALTH_OK : HEALTH_WARNING, "mode", "%s, in %zu object file%s",
           binary_mode(binary)->name, binary->units, plural(binary->units));
  diagnose(binary->checks ? HEALTH_OK : HEALTH_WARNING, "checks", "%zu", binary->checks);
  diagnose(binary->edges ? HEALTH_OK : HEALTH_WARNING, "edges", "%zu%s", binary->edges,
           binary->edges ? "" : ", so its own code gives a fuzzer no coverage");
}

static void check_allocator(const char *path, bool preloaded) {
  const char *preload = engine_preload() ?: getenv("LD_PRELOAD");
  const char *trouble = allocator_trouble(path, preloaded ? run_preload_list(preload) : preload);
  if (trouble) diagnose(HEALTH_WARNING, "heap", "%s", trouble);
}

static void check_harness(const char *path) {
  struct harness harness = harness_read(path);
  if (!harness.is_harness) return;
  if (harness.obstacle)
    diagnose(HEALTH_WARNING, "harness", "libFuzzer cannot run it%s, since %s",
             harness.has_mutator ? " and call its custom mutator" : "", harness.obstacle);
  else
    diagnose(HEALTH_OK, "harness", "AFL++ and libFuzzer can run it%s",
             harness.has_mutator ? "; `rettoken fuzz` takes libFuzzer, for its custom mutator"
                                 : "");
}

bool check_build(const char *path, bool through_loader) {
  struct binary binary = binary_read(path);
  if (binary.script) {
    diagnose(HEALTH_FAILED, "program", "%s is a script; name the program that it runs", path);
    return false;
  }
  if (!binary.linker) {
    diagnose(HEALTH_FAILED, "program",
             "%s is static, or no x86-64 program, so the runtime cannot be loaded into it", path);
    return false;
  }
  if (binary.other_sanitizer || binary.other_server) {
    diagnose(HEALTH_FAILED, "program", "%s has %s; build it with rettoken-gcc instead", path,
             binary.other_sanitizer ? "another sanitizer" : "the fork server of AFL's compilers");
    return false;
  }
  check_instrumentation(path, &binary);
  if (binary.links_runtime)
    diagnose(HEALTH_OK, "runtime", "linked");
  else
    diagnose(HEALTH_NOTE, "runtime", "not linked; `rettoken run`, `fuzz` and `triage` preload it");
  if (!check_libraries(path, &binary)) return false;
  const char *blind = plan_has_libraries() ? NULL : blind_library_trouble(path);
  if (blind) diagnose(HEALTH_NOTE, "coverage", "%s", blind);
  check_harness(path);
  check_allocator(path, through_loader || !binary.links_runtime);
  return true;
}
