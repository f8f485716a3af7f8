/* AFL's fork server protocol: 32-bit words on two pipes. The functions are as in struct engine. */
#ifndef RETTOKEN_ENGINES_AFL_PROTOCOL_H
#define RETTOKEN_ENGINES_AFL_PROTOCOL_H

#include "base/engine.h"

enum { CONTROL_FD = 198, STATUS_FD = 199 };

bool afl_greet(struct conversation *conversation, struct offer offer);
enum run_request afl_await_request(struct conversation *conversation);
void afl_send_pid(struct conversation *conversation, int pid);
void afl_send_status(struct conversation *conversation, int wait_status, int next_pid);

#endif
