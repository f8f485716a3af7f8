#include "executor/discard/discard.h"

#include "base/sys.h"
#include "common/options.h"

void discard_start(void) {
  if (options.files == FILES_DISCARD) sys_fatal("files=discard is not supported yet");
}
