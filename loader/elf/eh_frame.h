/* Functions and their landing pads, from the tables that exceptions are thrown with. */
#ifndef RETTOKEN_LOADER_ELF_EH_FRAME_H
#define RETTOKEN_LOADER_ELF_EH_FRAME_H

#include "elf/segments.h"

struct frame {
  uint64_t start, end;
  bool pads_unknown; /* its table of landing pads could not be read */
};

/* Adds frames, by address, and landing pads as uint64_t. The frames lie within the file's code and
 * do not overlap. */
void frames_read(const struct segments *elf, struct buffer *frames, struct buffer *pads);

#endif
