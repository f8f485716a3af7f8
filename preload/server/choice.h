/* Which of a program's builds runs its inputs fastest. */
#ifndef RETTOKEN_SERVER_CHOICE_H
#define RETTOKEN_SERVER_CHOICE_H

#include <stdbool.h>

/* In the order of RETTOKEN_MODES. */
enum mode { MODE_SHADOW, MODE_TREE, MODE_TOKEN, MODE_LITE, MODE_COUNT };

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
