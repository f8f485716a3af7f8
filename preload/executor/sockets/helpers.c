#include "executor/sockets/helpers.h"

#include "common/options.h"
#include "common/text.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* The entry is replaced where it stands, so that the third argument of main has it too. */
void helpers_claim_socket(void) {
  for (char **entry = environ; entry && *entry && !options.socket_owner; entry++) {
    if (!text_starts_with(*entry, "RETTOKEN_OPTIONS=")) continue;
    size_t size = strlen(*entry) + sizeof ":socket_owner=4294967295";
    char *longer = sys_map(size, false);
    if (!longer) sys_fatal("no memory for socket=");
    struct text text = text_on(longer, size);
    text_add(&text, "%s:socket_owner=%ld", *entry, SYS(getpid, 0));
    *entry = longer;
  }
}

bool helpers_is_one(void) { return options.socket_owner && options.socket_owner != SYS(getpid, 0); }

long helpers_take_call(struct call *call) {
  if (call->number == SYS_io_uring_setup) return -ENOSYS;
  return call->number == SYS_socket && (int)call->argument[0] != AF_NETLINK ? -EACCES
                                                                            : pass_on(call);
}
