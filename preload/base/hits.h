/* The suspects that a run has met in mode uninit: places that have loaded the fill, and so may have
 * read uninitialised memory. Each is one `hit`. The list lies in memory that the fork server
 * shares, and the server empties it after each run.
 *
 * A stretch is a number of bytes in a row that hold the fill. The longer it is, the less likely the
 * bytes are data that equals the fill by chance. */
#ifndef RETTOKEN_BASE_HITS_H
#define RETTOKEN_BASE_HITS_H

#include <stdint.h>

enum { MOST_HITS = 240, LONGEST_STRETCH = 32 };

struct hit {
  uint32_t site, context; /* hashes of the place and of its callers, whatever ASLR does */
  uint8_t kind;           /* a RETTOKEN_SEEN value */
  uint8_t stretch;        /* the longest seen there, up to LONGEST_STRETCH */
};

struct hits {
  uint32_t run; /* changes after each run that had hits */
  uint32_t count;
  struct hit items[MOST_HITS];
};

#endif
