/* AFL++'s log of comparisons. For `afl-fuzz -c` the fuzzer starts a second fork server, gives only
 * that one the log, and runs a few inputs there for each entry of its queue. */
#ifndef RETTOKEN_ENGINES_AFL_CMPLOG_H
#define RETTOKEN_ENGINES_AFL_CMPLOG_H

#include "coverage/comparisons.h"

/* As in struct engine. */
const struct comparison_listener *afl_attach_comparison_log(void);

/* Whether the log is that of AFL++ 4.20 or later, which refuses it after the old hello. */
bool afl_cmplog_needs_new_hello(void);

#endif
