#include "util/machine.h"

#include "util/files.h"
#include "util/util.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_GROUPS = 8192 };

unsigned machine_cores(void) {
  cpu_set_t set;
  return sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1;
}

/* The file holds a number of bytes, or "max". */
static void lower_to_file(uint64_t *bytes, const char *path) {
  const char *line = file_line(path);
  uint64_t limit = line ? strtoull(line, NULL, 10) : 0;
  if (limit && limit < *bytes) *bytes = limit;
}

/* A container or a service may have less than the machine, by its control group or one above it. */
uint64_t machine_memory(void) {
  uint64_t bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  lower_to_file(&bytes, "/sys/fs/cgroup/memory/memory.limit_in_bytes");
  char *groups = file_head("/proc/self/cgroup", LONGEST_GROUPS);
  for (char *line; (line = strsep(&groups, "\n"));) {
    if (!after(line, "0::/")) continue;
    for (char *end = line + strlen(line); end; end = strrchr(line, '/')) {
      *end = 0;
      lower_to_file(&bytes, format("/sys/fs/cgroup%s/memory.max", line + strlen("0::")));
    }
  }
  return bytes;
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
