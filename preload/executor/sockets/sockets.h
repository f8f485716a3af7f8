/* The option socket=, which gives a server the input as one client's data. */
#ifndef RETTOKEN_EXECUTOR_SOCKETS_SOCKETS_H
#define RETTOKEN_EXECUTOR_SOCKETS_SOCKETS_H

/* Adds the layer, if the option asks for it. */
void sockets_start(void);

#endif
