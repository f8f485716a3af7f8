#include "heap/reuse.h"

#include "heap/quarantine.h"
#include "heap/slot.h"

/* What stays in the quarantine besides all that the last input has freed. */
enum { OLDER_BYTES = 128 << 10, OLDER_LARGE_BLOCKS = 1 };

/* Whoever asks for a larger quarantine than this gets it for every input. */
enum { USUAL_QUARANTINE_MB = 256 };

/* A pointer may outlive its block by many inputs. So that this is found too, the quarantine keeps
 * its full size for the first inputs of each period. */
enum { PERIOD = 1 << 16, INPUTS_IN_FULL = 1 << 11 };

/* Meanwhile blocks of this size count as large, so that their pages take no memory once they are
 * freed. Tokens would make all of each resident, however little of it the harness has touched. */
enum { LARGE_IN_FULL = 24 << 10 };

bool reuse_has_begun, reuse_is_quick;
size_t reuse_smallest_large = LARGE_BLOCK;

void reuse_before_input(void) {
  static unsigned long inputs;
  bool wants_more = options.quarantine_size_mb > USUAL_QUARANTINE_MB;
  reuse_is_quick = inputs++ % PERIOD >= INPUTS_IN_FULL && !wants_more;
  reuse_has_begun = true;
  reuse_smallest_large = reuse_is_quick || wants_more ? LARGE_BLOCK : LARGE_IN_FULL;
  const size_t all = SIZE_MAX / 2;
  quarantine_keep_recent(reuse_is_quick ? OLDER_BYTES : all);
  large_keep_recent(reuse_is_quick ? OLDER_LARGE_BLOCKS : all);
}
