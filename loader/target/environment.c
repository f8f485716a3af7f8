#include "target/environment.h"

#include "util/engine.h"
#include "util/util.h"

#include <stdlib.h>
#include <string.h>

static const char *mistake_in(struct options *into, const char *text, enum option_source source) {
  static char error[256];
  return options_parse(into, text, source, error, sizeof error) ? NULL : error;
}

const char *environment_mistake(void) {
  return mistake_in(&(struct options){0}, getenv("RETTOKEN_OPTIONS"), OPTION_OWN);
}

struct options environment_options(void) {
  struct options user = options;
  mistake_in(&user, getenv("ASAN_OPTIONS"), OPTION_ASAN);
  mistake_in(&user, getenv("LSAN_OPTIONS"), OPTION_ASAN);
  mistake_in(&user, getenv("RETTOKEN_OPTIONS"), OPTION_OWN);
  return user;
}

char *environment_pair(const char *key, const char *value) {
  const char *quote = "";
  if (strpbrk(value, ":, \t\n\v\f\r") || *value == '"' || *value == '\'')
    quote = strchr(value, '"') ? "'" : "\"";
  if (*quote && strchr(value, *quote))
    fail(STATUS_USAGE, "--%s: a value cannot hold both kinds of quote", key);
  return format("%s=%s%s%s", key, quote, value, quote);
}

void environment_append(const char *name, const char *pairs) {
  const char *earlier = getenv(name);
  set_variable(name, earlier && *earlier ? format("%s:%s", earlier, pairs) : pairs);
}

void environment_set_defaults(const char *name, const char *pairs) {
  const char *later = getenv(name);
  set_variable(name, later && *later ? format("%s:%s", pairs, later) : pairs);
}

/* ASan also reads its keys from the other sanitizers' variables, where a value of the user's could
 * override ours. So all of them get the pairs. */
void environment_force(const char *pairs) {
  static const char *const names[] = {"ASAN_OPTIONS", "LSAN_OPTIONS", "MSAN_OPTIONS",
                                      "UBSAN_OPTIONS"};
  for (size_t i = 0; i < LENGTH_OF(names); i++) environment_append(names[i], pairs);
  if (!mistake_in(&(struct options){0}, pairs, OPTION_OWN))
    environment_append("RETTOKEN_OPTIONS", pairs);
}

/* Turns on reports for fatal signals. If the user has set handle_segv=2 or the like, which
 * overrules the program's own handler, that stays: the crash may show only with it. */
static void report_signals(void) {
  struct options user = {0};
  mistake_in(&user, getenv("ASAN_OPTIONS"), OPTION_ASAN);
  mistake_in(&user, getenv("RETTOKEN_OPTIONS"), OPTION_OWN);
  environment_force(
      format("handle_segv=%u:handle_sigbus=%u:handle_sigfpe=%u:handle_sigill=%u:handle_abort=%u",
             user.handle_segv ?: 1, user.handle_sigbus ?: 1, user.handle_sigfpe ?: 1,
             user.handle_sigill ?: 1, user.handle_abort ?: 1));
}

void environment_for_replay(const char *log_path, bool symbolize, bool leaks) {
  engine_detach();
  environment_set_defaults("ASAN_OPTIONS", "allocator_may_return_null=1:detect_odr_violation=0");
  report_signals();
  environment_force(format("abort_on_error=0:exitcode=%d:symbolize=%d:malloc_context_size=%d:"
                           "strip_path_prefix=\"\":log_path=\"%s\"",
                           REPORTED_STATUS, symbolize, symbolize || leaks ? 30 : 0, log_path));
  environment_force("halt_on_error=1:print_summary=1:color=never:stack_trace_format=DEFAULT");
  environment_force(format("detect_leaks=%d", leaks));
  environment_append("UBSAN_OPTIONS", "print_stacktrace=1");
}

void environment_log_suspects(const char *path) {
  environment_append("RETTOKEN_OPTIONS", format("suspect_log=\"%s\"", path));
}
