#include "leaks/print.h"

#include "base/real.h"
#include "heap/stack_depot.h"
#include "report/output.h"
#include "report/symbols.h"
#include "report/writer.h"

DECLARE_REAL(void, qsort, void *, size_t, size_t, int (*)(const void *, const void *));

static int order(uintptr_t a, uintptr_t b) { return (a > b) - (a < b); }

/* Compares frames and not only ids, since the same calls have another stack id in each thread. */
static int by_stack(const void *first, const void *second) {
  const struct leak *a = first, *b = second;
  if (a->indirect != b->indirect || a->stack_id == b->stack_id)
    return order(a->indirect, b->indirect);
  const struct stack_trace *x = stack_depot_get(a->stack_id), *y = stack_depot_get(b->stack_id);
  int result = order(x->entry, y->entry) ?: order(x->depth, y->depth);
  for (uint32_t i = 0; !result && i < x->depth; i++)
    result = order(x->frames[i].pc, y->frames[i].pc);
  return result;
}

static int by_importance(const void *first, const void *second) {
  const struct leak *a = first, *b = second;
  int result = order(a->indirect, b->indirect) ?: order(b->bytes, a->bytes);
  return result ?: order(a->stack_id, b->stack_id);
}

static void group(struct leaks *leaks) {
  struct leak *items = leaks->items;
  size_t groups = 0;
  REAL(qsort)(items, leaks->count, sizeof *items, by_stack);
  for (size_t i = 0; i < leaks->count; i++) {
    if (groups && by_stack(&items[groups - 1], &items[i]) == 0) {
      items[groups - 1].bytes += items[i].bytes;
      items[groups - 1].blocks += items[i].blocks;
    } else {
      items[groups++] = items[i];
    }
  }
  leaks->count = groups;
  REAL(qsort)(items, groups, sizeof *items, by_importance);
}

void print_leaks(struct leaks *leaks) {
  group(leaks);
  output("\n=================================================================\n"
         "==%ld==ERROR: LeakSanitizer: detected memory leaks\n\n",
         SYS(getpid, 0));
  size_t bytes = 0, blocks = 0;
  for (const struct leak *leak = leaks->items; leak < leaks->items + leaks->count; leak++) {
    output("%s leak of %zu byte(s) in %zu object(s) allocated from:\n",
           leak->indirect ? "Indirect" : "Direct", leak->bytes, leak->blocks);
    uintptr_t pcs[STACK_TRACE_MOST_PCS];
    symbols_print_stack(pcs, stack_depot_pcs(leak->stack_id, pcs));
    /* The whole report need not fit the buffer. */
    output_flush();
    output_forget();
    bytes += leak->bytes;
    blocks += leak->blocks;
  }
  output("SUMMARY: AddressSanitizer: %zu byte(s) leaked in %zu allocation(s).\n", bytes, blocks);
  writer_print_origin();
}
