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

bool reuse_is_quick;

void reuse_before_input(void) {
  static unsigned long inputs;
  bool wants_more = options.quarantine_size_mb > USUAL_QUARANTINE_MB;
  reuse_is_quick = inputs++ % PERIOD >= INPUTS_IN_FULL && !wants_more;
  const size_t all = SIZE_MAX / 2;
  quarantine_keep_recent(reuse_is_quick ? OLDER_BYTES : all);
  large_keep_recent(reuse_is_quick ? OLDER_LARGE_BLOCKS : all);
}
