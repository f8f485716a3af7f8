/* A harness is called by a *driver*: rettoken's own main function, libFuzzer, or AFL++'s. The
 * driver's frames say only how the input came in, so they are no part of a bug. */
#ifndef RETTOKEN_LOADER_FINDINGS_DRIVERS_H
#define RETTOKEN_LOADER_FINDINGS_DRIVERS_H

#include "findings/bugs.h"

/* Sets `in_driver` in the driver's frames of a symbolized finding. */
void drivers_mark(struct finding *finding);

/* The first release counted the driver's frames. This gives the bug the ids that it may have had
 * there. `marked` has its modules, and `frames` is how many make a signature. */
void drivers_add_former_ids(struct bug *bug, const struct finding *marked, unsigned frames);

#endif
