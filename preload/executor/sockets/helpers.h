/* A *helper* is a program that the server has started. It inherits the option socket=, but it gets
 * no client: it only is kept off the network. */
#ifndef RETTOKEN_EXECUTOR_SOCKETS_HELPERS_H
#define RETTOKEN_EXECUTOR_SOCKETS_HELPERS_H

#include "executor/sockets/calls.h"

/* Notes in the environment that this process is the server. */
void helpers_claim_socket(void);
bool helpers_is_one(void);

/* The layer of a helper. */
long helpers_take_call(struct call *call);

#endif
