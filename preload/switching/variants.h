/* Switching to another build of the program, between two runs.
 *
 * The process that the fuzzer started executes that build as it was itself executed. It keeps its
 * pid, the fuzzer's pipes and the shared state, and skips the handshake, so the fuzzer notices
 * nothing.
 */
#ifndef RETTOKEN_SWITCHING_VARIANTS_H
#define RETTOKEN_SWITCHING_VARIANTS_H

#include "server/shared.h"

/* Makes the shared state, or takes over the last build's. Call before the program can change
 * `argv`. */
struct shared_state *variants_open_shared_state(char **argv);

static inline bool variants_switch_is_due(void) {
  return shared->variants.wanted != shared->variants.current;
}

/* Call with no child alive. Returns only if the build cannot be executed, and then gives it up. A
 * server that the fuzzer did not start itself exits, and so leaves the switch to its parent. */
void variants_switch(void);

#endif
