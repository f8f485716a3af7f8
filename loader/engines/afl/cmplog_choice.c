#include "engines/afl/cmplog_choice.h"

#include "elf/binary.h"
#include "engines/afl/options.h"
#include "target/environment.h"
#include "target/run_options.h"
#include "target/target.h"
#include "util/files.h"
#include "util/util.h"

#include <stdlib.h>
#include <string.h>

/* An instance with cmplog holds up to 300 MB more, and passes on what it finds to the others. */
enum { ONE_INSTANCE_IN = 8 };

/* Refuses -c with another build, which AFL++ 4.40c and later run in the place of the program. That
 * is harmless only for a program from AFL's own compilers, which has none of our checks to lose. */
static void refuse_other_build(const struct afl_plan *plan) {
  const char *program = target_find(*plan->command.items);
  struct afl_reader reader = {.words = plan->extra.items};
  for (struct afl_option option; afl_option_next(&reader, &option);) {
    if (option.letter != 'c' || is_one_of(option.value, "0|-") || file_is(option.value, program))
      continue;
    struct binary binary = binary_read(program);
    if (!binary.other_server || run_is_command((char **)plan->command.items))
      fail(STATUS_USAGE,
           "with -c %s, newer versions of AFL++ run that build in the place of the program, "
           "without rettoken's checks; leave -c out, or give that build an afl-fuzz -S instance "
           "of its own in the same output folder",
           option.value);
  }
}

/* What keeps the second server from working, or NULL. */
static const char *obstacle(const struct afl_plan *plan) {
  struct binary binary = binary_read(plan->program);
  if ((binary.other_server || binary.other_sanitizer) &&
      !run_is_command((char **)plan->command.items))
    return "the program has other instrumentation than rettoken's; for a cmplog build, use -c";
  for (const char *letter = "nOQUWXY"; *letter; letter++)
    if (afl_option_value(plan->extra.items, *letter)) return format("afl-fuzz has -%c", *letter);
  return getenv("AFL_NO_FORKSRV") ? "AFL_NO_FORKSRV is set" : NULL;
}

void cmplog_check(const struct afl_plan *plan) {
  refuse_other_build(plan);
  if (is_one_of(plan->cmplog, "auto")) return;
  if (afl_option_value(plan->extra.items, 'c'))
    note("--cmplog=%s has no effect, since -c is given too", plan->cmplog);
  else if (is_one_of(plan->cmplog, "on") && obstacle(plan))
    fail(STATUS_USAGE, "--cmplog=on cannot work, since %s", obstacle(plan));
}

/* A script's own comparisons are those of its shell. Two copies of a server may want the same port
 * or lock for something else than the socket. Under -m the log may not fit in the address space. */
static bool pays(const struct afl_plan *plan) {
  const char *limit = afl_option_value(plan->extra.items, 'm');
  return !binary_read(plan->program).script && !*environment_options().socket &&
         (!limit || is_one_of(limit, "none|0"));
}

bool cmplog_is_wanted(const struct afl_plan *plan, unsigned index) {
  if (index % ONE_INSTANCE_IN || is_one_of(plan->cmplog, "off") ||
      afl_option_value(plan->extra.items, 'c') || obstacle(plan))
    return false;
  return is_one_of(plan->cmplog, "on") || afl_option_value(plan->extra.items, 'l') || pays(plan);
}

/* The second complaint is that of AFL++ 4.04c, at a runtime too old to offer the log. */
bool cmplog_has_failed(const char *log) {
  const char *start = strstr(log, "Spawning cmplog forkserver");
  return (start && !strcasestr(start, "cmplog forkserver successfully started")) ||
         strstr(log, "the -c cmplog target was instrumented with");
}
