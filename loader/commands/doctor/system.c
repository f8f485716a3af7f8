#include "commands/doctor/checks.h"

#include "engines/afl/descriptors.h"
#include "util/files.h"
#include "util/machine.h"
#include "util/util.h"

#include <sys/resource.h>

enum { LEAST_DESCRIPTORS = 256 };

static void check_setting(const char *topic, const char *trouble, const char *otherwise) {
  if (trouble)
    diagnose(HEALTH_WARNING, topic, "%s. `rettoken fuzz` starts in spite of it", trouble);
  else
    diagnose(HEALTH_OK, topic, "%s", otherwise);
}

static rlim_t limit_on(int resource) {
  struct rlimit limit;
  return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

static void check_limits(void) {
  static const struct {
    int resource;
    char letter;
  } memory[] = {{RLIMIT_AS, 'v'}, {RLIMIT_DATA, 'd'}};
  bool clear = true;
  for (size_t i = 0; i < LENGTH_OF(memory); i++) {
    rlim_t limit = limit_on(memory[i].resource);
    if (limit == RLIM_INFINITY) continue;
    clear = false;
    diagnose(HEALTH_WARNING, "limits",
             "ulimit -%c is %lu MB, and the runtime reserves gigabytes that it does not use; run "
             "`ulimit -%c unlimited`",
             memory[i].letter, limit >> 20, memory[i].letter);
  }
  const char *overcommit = file_line("/proc/sys/vm/overcommit_memory");
  if (overcommit && is_one_of(overcommit, "2")) {
    clear = false;
    diagnose(HEALTH_WARNING, "limits",
             "vm.overcommit_memory is 2, so memory that is only reserved counts as used; root can "
             "set it to 0");
  }
  if (limit_on(RLIMIT_NOFILE) < LEAST_DESCRIPTORS)
    diagnose(HEALTH_FAILED, "limits",
             "ulimit -n is %lu, and AFL talks on descriptors %d and %d; run `ulimit -n 1024`",
             limit_on(RLIMIT_NOFILE), AFL_CONTROL_FD, AFL_STATUS_FD);
  else if (clear)
    diagnose(HEALTH_OK, "limits", "%u core%s; enough address space and descriptors",
             machine_cores(), plural(machine_cores()));
}

void check_system(void) {
  check_setting("core_pattern", machine_core_pattern_trouble(), "crashes go to no other program");
  check_setting("governor", machine_governor_trouble(), "no CPU governor holds the clock back");
  check_limits();
}
