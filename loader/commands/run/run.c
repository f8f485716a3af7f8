#include "commands/run/run.h"

#include "commands/run/confirm.h"
#include "options/cmdline.h"
#include "options/settings.h"
#include "target/libtool.h"
#include "target/plan.h"
#include "target/run_options.h"
#include "target/target.h"
#include "target/variants.h"
#include "util/util.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void print_help(void) {
  static const char *const headings[] = {
      [SETTING_LOADER] = "Options:",
      [SETTING_OWN] = "These are also keys of RETTOKEN_OPTIONS=key=value:...; the option wins:",
      [SETTING_ASAN] = "These are keys of both RETTOKEN_OPTIONS and ASAN_OPTIONS:",
  };
  puts("Usage: rettoken run [--key=value]... [--] PROGRAM [ARGUMENT]...\n"
       "Execute PROGRAM with rettoken's runtime preloaded.");
  for (size_t group = 0; group < sizeof headings / sizeof *headings; group++) {
    printf("\n%s\n", headings[group]);
    for (const struct setting *row = settings(); row->key; row++) {
      if (row->group != group) continue;
      printf("  --%s%s%s%s\n", row->key, row->argument ? "=" : "", row->argument ?: "",
             row->initial ? format("  (default: %s)", row->initial) : "");
      cmdline_print_paragraph(row->help);
    }
  }
}

int run_command(char **words) {
  if (run_has_flag(words, "--help|-h")) {
    print_help();
    return 0;
  }
  words = run_take_options(words);
  const char *path = target_find(*words);
  target_require_executable(path);
  path = libtool_enter(path);
  target_require_preloadable(path);
  if (run_wants_confirm()) confirm_require(path);
  variants_announce(path);
  plan_announce(path);
  const char *preload = run_preload_list(getenv("LD_PRELOAD"));
  if (run_wants_confirm()) confirm_run(path, words, preload);
  set_variable("LD_PRELOAD", preload);
  execv(path, words);
  fail(STATUS_CANNOT_RUN, "cannot run %s: %s", path,
       errno == ENOENT ? "its dynamic linker is missing" : strerror(errno));
}
