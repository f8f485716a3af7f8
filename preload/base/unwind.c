#include "base/unwind.h"

#include "arch/x86_64/cpu.h"
#include "base/cfi.h"
#include "base/thread.h"

#include <unwind.h>

struct walk {
  bool (*visit)(const struct unwound_frame *, void *);
  void *data;
  bool in_handler; /* frames are passed over until an interrupted one */
};

static _Unwind_Reason_Code step(struct _Unwind_Context *context, void *data) {
  struct walk *walk = data;
  int interrupted = 0;
  struct unwound_frame frame = {_Unwind_GetIPInfo(context, &interrupted), _Unwind_GetCFA(context),
                                false};
  frame.interrupted = interrupted != 0;
  if (walk->in_handler && !interrupted) return _URC_NO_REASON;
  walk->in_handler = false;
  return frame.pc && walk->visit(&frame, walk->data) ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static inline __attribute__((always_inline)) void take_walk(struct walk walk) {
  if (this_thread.unwinding) return;
  this_thread.unwinding = true;
  _Unwind_Backtrace(step, &walk);
  this_thread.unwinding = false;
}

void unwind_slowly(bool (*visit)(const struct unwound_frame *, void *), void *data) {
  take_walk((struct walk){visit, data, false});
}

static THREAD_LOCAL void **escape;

bool unwind_interrupted(bool (*visit)(const struct unwound_frame *, void *), void *data) {
  void *place[5];
  if (this_thread.unwinding) return false;
  if (__builtin_setjmp(place)) return false;
  escape = place;
  take_walk((struct walk){visit, data, true});
  escape = NULL;
  return true;
}

void unwind_escape_fault(void) {
  void **place = escape;
  if (!place) return;
  escape = NULL;
  this_thread.unwinding = false;
  __builtin_longjmp(place, 1);
}

uintptr_t unwind_function_holding(uintptr_t pc) {
  return (uintptr_t)_Unwind_FindEnclosingFunction((void *)pc);
}

/* The cache of unwinding rules is indexed by the low bits of a return address. An entry holds the
 * other bits and the rule in one word, which is read and written atomically, so threads need no
 * lock. */
enum { INDEX_BITS = 14 };
union cached_rule {
  uint64_t word;
  struct {
    uint64_t tag : ADDRESS_BITS - INDEX_BITS, base : 2, frame_words : 21, saved_bp_words : 8;
  };
};
static union cached_rule private_cache[1 << INDEX_BITS], *cache = private_cache;

void unwind_share_rules(void) { cache = sys_map(sizeof private_cache, true) ?: private_cache; }

static union cached_rule learn_rule(uintptr_t pc) {
  struct cfi_rule rule = cfi_rule_at(pc - 1);
  union cached_rule packed = {.tag = pc >> INDEX_BITS,
                              .base = rule.base,
                              .frame_words = rule.frame_offset / 8,
                              .saved_bp_words = rule.saved_bp / 8};
  if (packed.frame_words * 8UL != rule.frame_offset || packed.saved_bp_words * 8UL != rule.saved_bp)
    packed.base = CFI_UNKNOWN;
  return packed;
}

enum unwind_step unwind_quickly(struct unwind_cursor *cursor, struct range stack) {
  uint64_t *slot = &cache[cursor->pc % COUNT_OF(private_cache)].word;
  union cached_rule rule = {__atomic_load_n(slot, __ATOMIC_RELAXED)};
  if (UNLIKELY(rule.tag != cursor->pc >> INDEX_BITS)) {
    rule = learn_rule(cursor->pc);
    __atomic_store_n(slot, rule.word, __ATOMIC_RELAXED);
  }
  if (rule.base == CFI_OUTERMOST) return UNWIND_AT_END;
  if (rule.base == CFI_UNKNOWN) return UNWIND_TOO_HARD;
  uintptr_t top = (rule.base == CFI_SP ? cursor->sp : cursor->bp) + rule.frame_words * 8UL;
  uintptr_t saved_bp = top - rule.saved_bp_words * 8UL;
  if (top <= cursor->sp || top > stack.end || saved_bp < stack.start) return UNWIND_AT_END;
  if (rule.saved_bp_words) cursor->bp = *(uintptr_t *)saved_bp;
  cursor->pc = *(uintptr_t *)(top - RETURN_ADDRESS_BELOW_CFA);
  cursor->sp = top;
  return cursor->pc ? UNWIND_MOVED : UNWIND_AT_END;
}
