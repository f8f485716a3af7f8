/* The program's sockets, as if on a machine whose network holds only the client. */
#ifndef RETTOKEN_EXECUTOR_SOCKETS_NETWORK_H
#define RETTOKEN_EXECUTOR_SOCKETS_NETWORK_H

#include "executor/sockets/files.h"

static inline bool socket_takes_connections(const struct socket *socket) {
  return socket->type == SOCK_STREAM || socket->type == SOCK_SEQPACKET;
}

/* Gives the client to the first socket of the right name on which the program has looked for one.
 * False if there is none. */
bool network_choose_listener(void);
/* Adds the sockets that the program has listened on. Returns whether the right one is among them.
 */
bool network_list_listeners(struct text *text);

/* What the program is told when it tries to reach an address that is not the client's. */
long network_refusal(const struct address *address, bool connects);

long network_ioctl(const struct socket *socket, const struct call *call);

/* In transfer.c. How many bytes the next read could get. */
size_t transfer_available(const struct socket *socket);

/* In socket_options.c. 0 if it has not been set. */
int socket_option(const struct socket *socket, int level, int name);

#endif
