#include "engines/libfuzzer/program.h"

#include "elf/binary.h"
#include "elf/sections.h"
#include "harness.h"
#include "rettoken-abi.h"
#include "util/files.h"
#include "util/util.h"

#include <libgen.h>
#include <stdlib.h>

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

struct harness harness_read(const char *program) {
  struct binary binary = binary_read(program);
  struct elf_file file = elf_file_open(program);
  struct harness harness = {.is_harness = (binary.flags & RETTOKEN_UNIT_LIBFUZZER) ||
                                          elf_file_defines(&file, "LLVMFuzzerTestOneInput"),
                            .has_mutator = elf_file_defines(&file, "LLVMFuzzerCustomMutator") ||
                                           elf_file_defines(&file, "LLVMFuzzerCustomCrossOver")};
  elf_file_close(&file);
  harness.obstacle = obstacle_for(program, &binary, harness.is_harness);
  return harness;
}
