/* The option socket=, which gives a server the input as one client's data. */
#ifndef RETTOKEN_EXECUTOR_SOCKETS_SOCKETS_H
#define RETTOKEN_EXECUTOR_SOCKETS_SOCKETS_H

#include <stdbool.h>

/* Adds the layer, if the option asks for it. False in a program that the server has started, which
 * must not serve the fuzzer. */
bool sockets_start(void);

/* Lets the start-up go on under the layer. Where the program first waits for its client, this calls
 * `take_snapshot`, with the watch off. If that is NULL, the input is run once. */
void sockets_watch_start_up(void (*take_snapshot)(void));

#endif
