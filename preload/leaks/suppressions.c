#include "leaks/suppressions.h"

#include "heap/stack_depot.h"
#include "report/symbols.h"

enum decision { UNKNOWN, SHOWN, SUPPRESSED };

static uint8_t *decisions; /* by the stack's id; NULL until the first */

static bool names_leak(const char *name) { return suppressions_name(SUPPRESS_LEAK, name); }

bool suppressions_match(uint32_t stack_id) {
  if (!suppressions_exist(SUPPRESS_LEAK)) return false;
  if (!decisions && !(decisions = sys_map(1 << STACK_ID_BITS, false)))
    sys_fatal("no memory to apply the suppressions");
  if (decisions[stack_id] == UNKNOWN) {
    uintptr_t pcs[STACK_TRACE_MOST_PCS];
    size_t count = stack_depot_pcs(stack_id, pcs);
    decisions[stack_id] = symbols_any_name(pcs, count, names_leak) ? SUPPRESSED : SHOWN;
  }
  return suppressions_have_matched(stack_id);
}

bool suppressions_have_matched(uint32_t stack_id) {
  return decisions && decisions[stack_id] == SUPPRESSED;
}
