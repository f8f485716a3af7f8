#include "findings/bugs.h"

#include "util/util.h"

#include <inttypes.h>

const char *frame_location(const struct frame *frame) {
  if (frame->file) return frame->line ? format("%s:%u", frame->file, frame->line) : frame->file;
  return format("%s+0x%" PRIx64, frame->module, frame->offset);
}

const char *bug_title(const struct bug *bug) {
  const char *title = bug->kind;
  if (bug->access_size)
    title = format("%s (%s of size %zu)", title, bug->access, bug->access_size);
  else if (bug->access)
    title = format("%s (%s)", title, bug->access);
  return bug->depth && bug->frames->function ? format("%s in %s", title, bug->frames->function)
                                             : title;
}
