/* Which of a program's builds runs its inputs fastest. */
#ifndef RETTOKEN_SWITCHING_CHOICE_H
#define RETTOKEN_SWITCHING_CHOICE_H

#include "modes.h"

#include <stdbool.h>

/* The mean of some runs. */
struct sample {
  unsigned long operations; /* queries and changes of poison */
  unsigned long heap_bytes; /* of small blocks and their redzones */
  bool forked;
};

/* `available` has a bit for each mode, that of `current` among them. */
enum mode choice_by_cost(unsigned available, enum mode current, struct sample sample);
enum mode choice_by_turn(unsigned available, enum mode current);

#endif
