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

/* Tokens make all of a freed block resident, however little of it the harness has touched. So once
 * the quarantine holds much, blocks of middling size count as large, and lose their pages instead.
 * That takes several system calls for each. */
enum { MUCH_BYTES = 80 << 20, MIDDLING_BLOCK = 24 << 10 };

bool reuse_has_begun, reuse_is_quick, reuse_has_moved_huge;
size_t reuse_smallest_large = LARGE_BLOCK;

void reuse_before_input(void) {
  static unsigned long inputs;
  bool wants_more = options.quarantine_size_mb > USUAL_QUARANTINE_MB;
  reuse_is_quick = inputs++ % PERIOD >= INPUTS_IN_FULL && !wants_more;
  reuse_has_begun = true;
  const size_t all = SIZE_MAX / 2;
  quarantine_keep_recent(reuse_is_quick ? OLDER_BYTES : all);
  large_keep_recent(reuse_is_quick ? OLDER_LARGE_BLOCKS : all);
  bool holds_much =
      !reuse_is_quick && !wants_more && quarantine_bytes() + large_freed_bytes() > MUCH_BYTES;
  reuse_smallest_large = holds_much ? MIDDLING_BLOCK : LARGE_BLOCK;
}
