/* What `rettoken cover` needs of the plugin and of the runtime. Objects outlive releases, so a new
 * format of the line tables takes new section names.
 *
 * A *line table* describes one function as a graph of *nodes*. A node is a basic block, cut after
 * each direct call, since a call may not return. The tables lie one after another in a section that
 * is not loaded. Numbers are LEB128, unless their bits are given.
 *
 *   table   32: the size of the rest
 *           64: the address of the function's counters
 *           64: its id, a hash of its symbol
 *           the size of its counters, the number of scopes, the number of nodes
 *           the scopes, and then the nodes
 *   scope   32 each: the names of a source function, of the file that defines it, and of the file
 *           that these lines are in; then the line that defines it. A name is an offset in
 *           LINE_NAMES_SECTION, and that of a function that the compiler made is empty.
 *   node    1 + the offset of its counter, or 0
 *           its immediate dominator, which comes earlier
 *           1 and then 64: the id of the function that it ends by calling; or 0
 *           the number of successors; for each, twice its index, plus 1 if only a throw leads there
 *           the number of lines; for each, in order of execution, a scope's index and the line
 *
 * The first node is the function's entry. The last is empty, and stands for its return.
 */
#ifndef RETTOKEN_LINE_TABLES_H
#define RETTOKEN_LINE_TABLES_H

#include <stdint.h>

#define LINE_TABLES_SECTION "rettoken_lines"
#define LINE_NAMES_SECTION "rettoken_line_names"

/* A fuzzer's map does not say whose each byte is. So the loader makes a *ledger*, a System V
 * segment whose id is in this variable. Each module then counts in pages of its own there, and not
 * in the map. The ledger starts with a `struct ledger`, and the pages follow. */
#define LEDGER_VARIABLE "__RETTOKEN_LEDGER"

enum { LEDGER_MODULES = 1023, LEDGER_PAGE = 4096, LEDGER_BYTES = 256 << 20 };

struct ledger_entry {
  uint32_t offset; /* of the counters in the ledger */
  uint32_t size;   /* set last; 0 until the entry is complete */
  char path[LEDGER_PAGE - 8];
};

struct ledger {
  uint32_t count; /* of entries; above LEDGER_MODULES if a module has found no room */
  uint32_t used;  /* bytes of counters */
  char unused[LEDGER_PAGE - 8];
  struct ledger_entry entries[LEDGER_MODULES];
};

#endif
