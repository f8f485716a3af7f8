#include "engines/afl/tools.h"

#include "engines/afl/variables.h"
#include "util/child.h"
#include "util/files.h"
#include "util/util.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum { TOOL_LIMIT_MS = 120 * 1000, SHOWMAP_SAW_CRASH = 2 };

const char *afl_version(const char *fuzzer) {
  /* Versions that do not know this option name themselves in the usage that they print. */
  char *output;
  child_run((struct launch){.words = (const char *[]){fuzzer, "--version", NULL}}, TOOL_LIMIT_MS,
            &output);
  const char *version = strstr(output, "afl-fuzz++");
  if (!version) return NULL;
  version += strlen("afl-fuzz++");
  return format("%.*s", (int)strcspn(version, "\033 \n"), version);
}

static void prepare_showmap(const void *unused) {
  (void)unused;
  afl_set_sanitizer_options();
}

static int run_showmap(const char *tool, const char *program, const char *input) {
  const char *words[] = {tool, "-t",    "60000", "-o", scratch_path("map"),
                         "--", program, input,   NULL};
  char *output;
  int status = child_run((struct launch){.words = words, .prepare = prepare_showmap}, TOOL_LIMIT_MS,
                         &output);
  free(output);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

bool afl_showmap_tells_apart(const char *showmap, const char *program, const char *good,
                             const char *bad) {
  return run_showmap(showmap, program, good) == 0 &&
         run_showmap(showmap, program, bad) == SHOWMAP_SAW_CRASH;
}
