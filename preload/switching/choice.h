/* Which of a program's builds runs its inputs fastest. */
#ifndef RETTOKEN_SWITCHING_CHOICE_H
#define RETTOKEN_SWITCHING_CHOICE_H

#include "modes.h"

#include <stdbool.h>

/* The work that a typical run does, from which its cost in each mode is estimated. The counts are
 * means over the runs that sampling.c has measured. */
struct sample {
  unsigned long operations; /* queries and changes of poison */
  unsigned long heap_bytes; /* of small blocks and their redzones */
  bool forked;              /* runs are by fork, and not by reset */
};

/* Both return the mode to go on in. `available` has the bit 1 << mode for each mode that there is a
 * build in, `current` among them. */

/* The cheapest mode, or `current` if that is nearly as cheap. */
enum mode choice_by_cost(unsigned available, enum mode current, struct sample sample);
/* The next mode after `current`, round robin. */
enum mode choice_by_rotation(unsigned available, enum mode current);

#endif
