/* Each edge of a conditional branch gets a counter, taken or not, and so does each offset that
 * control reaches through a pointer. A counter is left out where the next branch's two imply it. */
#include "rewrite/code.h"
#include "rewrite/compares.h"

static bool is_implied(const struct code *code, const struct instruction *it) {
  while (it->is.flow == FLOW_NEXT)
    if (!(it = code_next(code, it)) || it->predecessors > 1) return false;
  return it->is.flow == FLOW_BRANCH;
}

/* Counts an edge at the instruction that it leads to. Returns false if other edges lead there too,
 * so that this one needs a counter on the way. */
static bool count_at_end(const struct code *code, struct instruction *end) {
  if (!end || end->predecessors > 1) return false;
  end->counted = !is_implied(code, end);
  return true;
}

static bool branches_on_result(const struct code *code, const struct instruction *call) {
  const struct instruction *it = code_next(code, call);
  for (; it && it->predecessors == 1 && !it->is.kills; it = code_next(code, it))
    if (it->is.reads || it->is.flow != FLOW_NEXT) return it->is.reads;
  return false;
}

void choose_counters(struct code *code) {
  BUFFER_EACH(&code->instructions, struct instruction, it) {
    struct instruction *target = code_target(code, it);
    if (code_has(code, it->offset, MARK_KNOWN_TARGET)) it->counted = !is_implied(code, it);
    if (it->is.flow == FLOW_CALL && target && branches_on_result(code, it))
      BUFFER_AT(&code->functions, struct function, target->function)->returns_flags = true;
    if (it->is.flow == FLOW_BRANCH) {
      it->counts_taken = !count_at_end(code, target);
      it->counts_fall = !count_at_end(code, code_next(code, it));
    }
    it->probed = compare_find(code, it, &(struct compare){0});
  }
}
