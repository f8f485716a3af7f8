/* AFL's fork server protocol, on descriptors 198 and 199. */
#ifndef RETTOKEN_SERVER_PROTOCOL_H
#define RETTOKEN_SERVER_PROTOCOL_H

#include "base/sys.h"

enum { CONTROL_FD = 198, STATUS_FD = 199 };

bool protocol_is_offered(void);

/* Whether the program was given to afl-fuzz with -w (SAND). It is then a second server beside that
 * of the main build, and runs some of the same inputs again, only to see if they crash. */
bool protocol_is_sand(void);

/* Shakes hands. Returns whether the fuzzer will put inputs into shared memory, and nowhere else. */
bool protocol_greet(size_t map_size, bool wants_shared_input, struct range dictionary);

enum request { REQUEST_RUN, REQUEST_RUN_AFTER_KILL, REQUEST_NONE };
enum request protocol_await_request(void);

/* Sends a pid or a wait status. The process ends if the fuzzer has gone. */
void protocol_send(int word);

/* Whether the fuzzer has gone; a negative number of milliseconds waits for that. */
bool protocol_fuzzer_gone(int patience);

/* The id or descriptor in a variable's value, or -1. */
long protocol_number_in(const char *text);

/* Maps the shared memory that an environment variable names, or returns an empty range. */
struct range protocol_attach(const char *variable, const char *descriptor_variable);

/* The coverage map; an empty range if it cannot be attached. */
struct range protocol_attach_map(void);

#endif
