#include "executor/sockets/sockets.h"

#include "base/sys.h"
#include "common/options.h"

void sockets_start(void) {
  if (options.socket[0]) sys_fatal("socket= is not supported yet");
}
