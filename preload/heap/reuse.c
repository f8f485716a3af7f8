#include "heap/reuse.h"

#include "heap/quarantine.h"
#include "heap/slot.h"

enum { KEPT_BYTES = 192 << 10, KEPT_LARGE_BLOCKS = 8 };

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
  if (!reuse_is_quick) return;
  quarantine_shrink(KEPT_BYTES);
  large_shrink_quarantine(KEPT_BYTES, KEPT_LARGE_BLOCKS);
}
