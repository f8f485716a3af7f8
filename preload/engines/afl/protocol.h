/* AFL's fork server protocol: 32-bit words on two pipes. The functions are as in struct engine. */
#ifndef RETTOKEN_ENGINES_AFL_PROTOCOL_H
#define RETTOKEN_ENGINES_AFL_PROTOCOL_H

#include "base/engine.h"

enum { CONTROL_FD = 198, STATUS_FD = 199 };

bool afl_greet(struct offer offer);
enum run_request afl_await_request(void);
void afl_send(int word);

#endif
