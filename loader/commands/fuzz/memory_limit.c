#include "commands/fuzz/memory_limit.h"

#include "util/machine.h"
#include "util/util.h"

#include <ctype.h>
#include <stdlib.h>

/* Below the least, a sound run could pass the limit with its freed blocks in quarantine alone. */
enum { USUAL_MB = 2048, LEAST_MB = 512, MOST_MB = 1 << 20 };

/* A quarter is left to the fuzzers and the system. */
unsigned long memory_limit_default(unsigned jobs) {
  uint64_t share = machine_memory() / 4 * 3 / jobs >> 20;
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
