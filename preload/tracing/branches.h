/* Turns the branches of code that was built without the plugin into the fuzzer's map. A branch's
 * place in the map follows from offsets in files, so it does not depend on ASLR. */
#ifndef RETTOKEN_TRACING_BRANCHES_H
#define RETTOKEN_TRACING_BRANCHES_H

#include "base/sys.h"

/* Adds to the traced code: the program's first, then each library's in the order given. */
void branches_add_code(struct range code);

/* Makes `counters`, which start on a page and have their last page to themselves, a part of the
 * map. `words` are for the dictionary, each after a byte with its length. Call it before the
 * server starts. */
void branches_add_counters(struct range counters, struct range words);

/* For sources that report addresses: makes room in the map for branches_count. */
void branches_expect_addresses(void);

bool branches_is_traced(uintptr_t address);

/* Counts a taken branch, unless either end lies outside the traced code. Any process of the fork
 * server may call it. */
void branches_count(uintptr_t source, uintptr_t target);

#endif
