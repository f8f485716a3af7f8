// What step.c writes, and tracers.c reads.
#include <stddef.h>
#include <stdint.h>

enum kind { NO_BRANCH, UNTAKEN, TAKEN, UNCONDITIONAL };

struct step {
  uint64_t source, target, kind;
};
