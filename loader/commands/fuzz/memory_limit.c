#include "commands/fuzz/memory_limit.h"

#include "util/files.h"
#include "util/util.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Below the least, a sound run could pass the limit with its freed blocks in quarantine alone. */
enum { USUAL_MB = 2048, LEAST_MB = 512, MOST_MB = 1 << 20, LONGEST_GROUPS = 8192 };

/* The file holds a number of bytes, or "max". */
static void lower_to_file(uint64_t *bytes, const char *path) {
  const char *line = file_line(path);
  uint64_t limit = line ? strtoull(line, NULL, 10) : 0;
  if (limit && limit < *bytes) *bytes = limit;
}

/* A container or a service may have less than the machine, by its control group or one above it. */
static uint64_t usable_bytes(void) {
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

/* A quarter is left to the fuzzers and the system. */
unsigned long memory_limit_default(unsigned jobs) {
  uint64_t share = usable_bytes() / 4 * 3 / jobs >> 20;
  return share > USUAL_MB ? USUAL_MB : share < LEAST_MB ? LEAST_MB : share;
}

unsigned long memory_limit_parse(const char *text) {
  char *end;
  unsigned long number = strtoul(text, &end, 10);
  if (!isdigit((unsigned char)*text) || *end || number > MOST_MB)
    fail(STATUS_USAGE,
         "bad value '%s' for --memory-limit; use a whole number of megabytes up to %d, or 0 for no "
         "limit",
         text, MOST_MB);
  return number;
}
