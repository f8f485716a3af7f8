/* The fork server. It knows nothing of poison. */
#ifndef RETTOKEN_SERVER_SERVER_H
#define RETTOKEN_SERVER_SERVER_H

#include "rettoken-abi.h"

/* Gives a module's edge counters their place in the fuzzer's map. */
void server_add_module(const struct rettoken_module *module);

/* Call when the runtime is ready; later calls do nothing. Under a fuzzer, the process becomes the
 * server now or at the program's first touch of its input, and only its children go on from there. */
void server_start(char **argv);

#endif
