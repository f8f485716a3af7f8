#include "commands/doctor/doctor.h"

#include "commands/doctor/checks.h"
#include "engines/afl/variables.h"
#include "options/cmdline.h"
#include "options/doctor_syntax.h"
#include "target/environment.h"
#include "target/libtool.h"
#include "target/run_options.h"
#include "target/target.h"
#include "util/child.h"
#include "util/files.h"
#include "util/util.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { SOME_FAILED = 1, COULD_NOT_CHECK = 2 };

static size_t counts[HEALTH_FAILED + 1];

void diagnose(enum health health, const char *topic, const char *message, ...) {
  static const char *const labels[] = {"ok", "note", "warning", "FAILED"};
  va_list arguments;
  va_start(arguments, message);
  char *text;
  if (vasprintf(&text, message, arguments) < 0) text = NULL;
  va_end(arguments);
  say(stdout, "%-7s  %-13s %s", labels[health], topic, (char *)checked(text));
  fflush(stdout);
  free(text);
  counts[health]++;
}

static void warn_of_missing_option(const char *variable, const char *pair) {
  diagnose(HEALTH_WARNING, "environment",
           "afl-fuzz will not start while %s lacks %s; `rettoken fuzz` adds it", variable, pair);
}

static void check_options(void) {
  const char *mistake = environment_mistake();
  if (mistake) {
    diagnose(HEALTH_FAILED, "environment", "RETTOKEN_OPTIONS: %s", mistake);
    unsetenv("RETTOKEN_OPTIONS");
  }
  afl_each_missing_option(warn_of_missing_option);
}

static const char *copy_sample(const char *given) {
  const char *sample = scratch_path("sample");
  int error = given ? file_copy(given, sample) : 0;
  if (error) fail(STATUS_USAGE, "cannot read %s: %s", given, strerror(error));
  if (!given) file_write(sample, "sample input\n");
  return sample;
}

static void check_program(char **words, const char *sample) {
  bool through_loader = run_is_command(words);
  if (through_loader) words = run_take_options(words + 2);
  const char *path = target_find(*words);
  target_require_executable(path);
  const char *program = libtool_enter(path);
  if (program != path) {
    diagnose(HEALTH_OK, "program", "%s is libtool's wrapper for %s", path, program);
    *words = (char *)program;
  }
  if (!check_build(program, through_loader)) return;
  struct invocation invocation = {.words = words};
  invocation_complete(&invocation);
  check_reset(&invocation, sample);
}

int doctor_command(char **words) {
  failure_status = COULD_NOT_CHECK;
  struct cmdline line;
  if (!cmdline_parse(&line, &doctor_syntax, words)) return 0;
  if (line.given[DOCTOR_INPUT] && !line.program)
    fail(STATUS_USAGE, "--input is for a program; write rettoken doctor -i FILE PROGRAM");
  if (line.given[DOCTOR_SOCKET] && !line.program)
    fail(STATUS_USAGE, "--socket is for a program; write rettoken doctor --socket=SOCKET PROGRAM");
  child_init();
  check_options();
  run_take_socket(line.given[DOCTOR_SOCKET]);
  if (line.program) {
    check_program(line.program, copy_sample(line.given[DOCTOR_INPUT]));
  } else {
    check_tools();
    check_system();
    check_tracing();
  }
  size_t failed = counts[HEALTH_FAILED], warnings = counts[HEALTH_WARNING];
  printf("\n%zu failure%s, %zu warning%s.\n", failed, plural(failed), warnings, plural(warnings));
  return failed ? SOME_FAILED : 0;
}
