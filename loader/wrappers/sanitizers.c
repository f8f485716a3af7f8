#include "wrappers/sanitizers.h"

#include "util/util.h"

#include <stdlib.h>
#include <string.h>

#define FOR_CLANG "GCC has no such check, so remove it, or make a second build with Clang"

static const struct idle_flag {
  const char *option, *names; /* names are separated by | */
  const char *remedy;
} idle_flags[] = {
    {"-fsanitize=", "pointer-compare|pointer-subtract",
     "rettoken does not check pairs of pointers, so remove it, or make a second build with ASan"},
    {"-fsanitize=", "function|unsigned-integer-overflow", FOR_CLANG},
    {"-fsanitize-coverage=", "stack-depth|indirect-calls|trace-div|trace-gep",
     "the fuzzer gets edges and comparisons only, so remove it"},
};

/* Values of --param that steer GCC's own checks, which only mode shadow uses. */
static const char shadow_parameters[] =
    "asan-instrument-reads=0|asan-instrument-writes=0|asan-instrument-allocas=0|asan-memintrin=0";

static const struct idle_variable {
  const char *name, *remedy;
} idle_variables[] = {
    {"AFL_USE_MSAN", "to find uninitialised reads, build with RETTOKEN_MODE=uninit"},
    {"AFL_USE_LSAN", "to find leaks, run the program with ASAN_OPTIONS=detect_leaks=1"},
    {"AFL_USE_TSAN", "to find data races, make a second build with AFL++'s own compiler"},
    {"AFL_USE_CFISAN", FOR_CLANG},
    {"AFL_USE_RTSAN", FOR_CLANG},
};

bool is_switched_on(const char *variable) {
  const char *value = getenv(variable);
  return value && !is_one_of(value, "|0");
}

/* Warns of each request only once, since a build system may repeat its flags. */
static void warn_once(const char *request, const char *remedy) {
  static struct arguments warned;
  for (size_t i = 0; i < warned.count; i++)
    if (strcmp(warned.items[i], request) == 0) return;
  arguments_add(&warned, request);
  note("warning: %s has no effect; %s", request, remedy);
}

static void check_flag(const char *argument, const struct idle_flag *flag) {
  const char *list = after(argument, flag->option);
  /* OSS-Fuzz's fixed list of checks for UBSan starts like this. A project cannot change that list,
   * so a warning would be of no use. */
  if (!list || after(list, "array-bounds,bool,builtin,enum,")) return;
  char *rest = checked(strdup(list));
  for (const char *name; (name = strsep(&rest, ","));)
    if (is_one_of(name, flag->names)) warn_once(format("%s%s", flag->option, name), flag->remedy);
}

/* False for a query, whose answer scripts parse, and for a probe of Autoconf, which may take any
 * warning for a failure. */
static bool is_real_build(const struct arguments *given) {
  bool names_a_file = false;
  for (size_t i = 0; i < given->count; i++) {
    const char *argument = given->items[i];
    if (after(basename(argument), "conftest") || after(argument, "-print-") ||
        is_one_of(argument, "--version|--help|-dumpversion|-dumpfullversion|-dumpmachine"))
      return false;
    names_a_file |= argument[0] != '-';
  }
  return names_a_file;
}

void warn_of_idle_requests(const struct arguments *given, const struct mode_row *mode) {
  if (is_switched_on("AFL_QUIET") || !is_real_build(given)) return;
  for (size_t i = 0; i < given->count; i++) {
    const char *argument = given->items[i], *parameter = after(argument, "--param=") ?: argument;
    for (size_t row = 0; row < LENGTH_OF(idle_flags); row++) check_flag(argument, &idle_flags[row]);
    if (is_one_of(parameter, shadow_parameters) && mode->checks != CHECKS_ASAN &&
        mode->checks != CHECKS_NONE)
      warn_once(format("--param=%s", parameter), "remove it, or build with RETTOKEN_MODE=shadow");
  }
  for (size_t i = 0; i < LENGTH_OF(idle_variables); i++) {
    const struct idle_variable *variable = &idle_variables[i];
    bool is_met = is_one_of(variable->name, "AFL_USE_MSAN") && mode->probes;
    if (is_switched_on(variable->name) && !is_met) warn_once(variable->name, variable->remedy);
  }
}
