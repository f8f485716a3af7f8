#include "report/bounds.h"

#include "report/describe.h"
#include "report/output.h"
#include "report/writer.h"

static void print_breach(const void *details) {
  const struct breach *breach = details;
  unsigned origin = breach->flags & RETTOKEN_BOUND_ORIGIN;
  struct block block;
  report_print_access(breach->address, breach->size, breach->flags & RETTOKEN_BOUND_WRITE);
  if (origin == RETTOKEN_BOUND_MEMBER) {
    output("Index %ld is outside the %s, which has %zu elements.\n", breach->index, breach->name,
           breach->room / breach->unit);
    describe_address(breach->start, NULL);
  } else if (origin == RETTOKEN_BOUND_HEAP && heap_block_at((const void *)breach->start, &block)) {
    describe_block(breach->address, &block);
  } else {
    describe_position(breach->address, breach->start, breach->room);
    output("the %zu-byte %s, from which it was computed.\n\n", breach->room, breach->name);
  }
}

void report_breach(const struct breach *breach) {
  static const char *const kinds[] = {[RETTOKEN_BOUND_MEMBER] = "intra-object-overflow",
                                      [RETTOKEN_BOUND_STACK] = "stack-buffer-overflow",
                                      [RETTOKEN_BOUND_ALLOCA] = "dynamic-stack-buffer-overflow",
                                      [RETTOKEN_BOUND_GLOBAL] = "global-buffer-overflow",
                                      [RETTOKEN_BOUND_HEAP] = "heap-buffer-overflow"};
  writer_report_or_go_on(kinds[breach->flags & RETTOKEN_BOUND_ORIGIN], print_breach, breach, NULL,
                         false);
}
