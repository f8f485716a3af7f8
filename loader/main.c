#include "commands/check/check.h"
#include "commands/cover/cover.h"
#include "commands/doctor/doctor.h"
#include "commands/fuzz/fuzz.h"
#include "commands/run/run.h"
#include "commands/triage/triage.h"
#include "engines/afl/tmin.h"
#include "util/util.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const struct command {
  const char *name;
  const char *summary; /* NULL if only rettoken itself runs it */
  int (*main)(char **words);
} commands[] = {
    {"run", "Execute a program with the runtime preloaded.", run_command},
    {"fuzz", "Run a campaign of AFL++ and libFuzzer, and list its bugs.", fuzz_command},
    {"triage", "Replay crashes, and group them into bugs.", triage_command},
    {"check", "Run a corpus as a regression test.", check_command},
    {"cover", "Show which lines and functions a corpus reaches.", cover_command},
    {"doctor", "Say what works on this machine or with a program, and why not.", doctor_command},
    {ORACLE_COMMAND, NULL, oracle_command},
    {0},
};

static void print_usage(FILE *out) {
  fputs("Usage: rettoken COMMAND [ARGUMENT]...\n"
        "       rettoken --help | --version\n"
        "Find memory errors in C and C++ programs while they are fuzzed.\n\n"
        "Commands:\n",
        out);
  for (const struct command *command = commands; command->name; command++)
    if (command->summary) fprintf(out, "  %-8s%s\n", command->name, command->summary);
  fputs("\n`rettoken COMMAND --help` lists a command's options.\n"
        "Build programs with rettoken-gcc and rettoken-g++.\n",
        out);
}

static int dispatch(char **words) {
  if (is_one_of(*words, "--help|-h")) {
    print_usage(stdout);
    return 0;
  }
  if (is_one_of(*words, "--version")) {
    puts("rettoken " PACKAGE_VERSION);
    return 0;
  }
  for (const struct command *command = commands; command->name; command++)
    if (strcmp(*words, command->name) == 0) return command->main(words + 1);
  fail(STATUS_USAGE, "unknown command '%s'; `rettoken --help` lists the commands", *words);
}

int main(int argc, char **argv) {
  if (argc < 2) {
    print_usage(stderr);
    return STATUS_USAGE;
  }
  int status = dispatch(argv + 1);
  if (fflush(stdout) || ferror(stdout)) fail(STATUS_FAILED, "cannot write: %s", strerror(errno));
  return status;
}
