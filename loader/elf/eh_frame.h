/* Finds a file's functions, and the landing pads at which exceptions arrive, in its unwind tables.
 * These survive `strip`. Each frame description entry (FDE) of .eh_frame covers one function. */
#ifndef RETTOKEN_LOADER_ELF_EH_FRAME_H
#define RETTOKEN_LOADER_ELF_EH_FRAME_H

#include "elf/segments.h"

struct fde {
  uint64_t start, end;
  bool landing_pads_unknown; /* its table of landing pads could not be read */
};

/* Adds the FDEs, by address, and the landing pads as uint64_t. The FDEs lie within the file's code
 * and do not overlap. */
void eh_frame_read(const struct segments *elf, struct buffer *fdes, struct buffer *landing_pads);

#endif
