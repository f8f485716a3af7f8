/* The suspects that a run has met, in mode uninit. They lie in memory that the fork server shares,
 * which empties the list after each run. */
#ifndef RETTOKEN_BASE_HITS_H
#define RETTOKEN_BASE_HITS_H

#include <stdint.h>

enum { MOST_HITS = 240, LONGEST_STRETCH = 32 };

struct hit {
  uint32_t site, context; /* hashes that do not depend on ASLR */
  uint8_t kind;           /* a RETTOKEN_SEEN value */
  uint8_t stretch;        /* the most bytes in a row that held the fill, up to LONGEST_STRETCH */
};

struct hits {
  uint32_t run; /* changes after each run that had hits */
  uint32_t count;
  struct hit items[MOST_HITS];
};

#endif
