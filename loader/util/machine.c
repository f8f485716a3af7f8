#include "util/machine.h"

#include "util/files.h"
#include "util/util.h"

#include <sched.h>

unsigned machine_cores(void) {
  cpu_set_t set;
  return sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1;
}

const char *machine_core_pattern_trouble(void) {
  const char *pattern = file_line("/proc/sys/kernel/core_pattern");
  if (!pattern || (*pattern != '|' && *pattern != '@')) return NULL;
  return "core_pattern hands each crash to another program, so a crash can be slow enough to pass "
         "for a hang; root can run `sysctl kernel.core_pattern=core`";
}

const char *machine_governor_trouble(void) {
  const char *governor = file_line("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor");
  if (!governor || is_one_of(governor, "performance")) return NULL;
  return format("the CPU governor is '%s', which can slow short runs down; root can run `cpupower "
                "frequency-set -g performance`",
                governor);
}
