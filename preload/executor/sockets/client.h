/* The one client, whose data is the input. Its state is shared with the run's children. */
#ifndef RETTOKEN_EXECUTOR_SOCKETS_CLIENT_H
#define RETTOKEN_EXECUTOR_SOCKETS_CLIENT_H

#include "base/sys.h"
#include "common/options.h"

/* Where the client connects to. */
extern struct endpoint endpoint;

/* Takes the input out of the program's reach: its stdin becomes /dev/null. */
void client_start(bool under_server);
/* Gives it back for a program that is executed in this one's place, or takes it again. */
void client_lend_stdin(bool lend);
/* Whether the descriptor is the runtime's or the fuzzer's, which the program must not close. */
bool client_is_hidden(int fd);

/* Readies the current input, before a run. */
void client_arrive(void);

/* Whether a connection has yet to be accepted, or a datagram to be received. */
bool client_is_waiting(void);
void client_accept(void);

/* What the program has not read yet. */
struct range client_data(void);
void client_consume(size_t size);
/* Whether it has data, and the program has read none. */
bool client_was_ignored(void);

/* Like a real one, the client ends its stream only once the server has nothing more to do. Returns
 * false if it has already. */
bool client_hang_up(void);
bool client_has_hung_up(void);

#endif
