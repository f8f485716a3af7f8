/* The doctor's checks. Each prints its lines through `diagnose`. */
#ifndef RETTOKEN_LOADER_COMMANDS_DOCTOR_CHECKS_H
#define RETTOKEN_LOADER_COMMANDS_DOCTOR_CHECKS_H

#include "target/invocation.h"

enum health {
  HEALTH_OK,
  HEALTH_NOTE,    /* worth knowing */
  HEALTH_WARNING, /* fuzzing works, but slower or with fewer finds */
  HEALTH_FAILED,
};

void diagnose(enum health health, const char *topic, const char *message, ...)
    __attribute__((format(printf, 3, 4)));

/* The compilers, the plugin, the runtime and AFL++, tried on a built-in bug; libFuzzer and
 * Valgrind. */
void check_tools(void);

/* Kernel settings and limits. */
void check_system(void);

/* LBR and BTS, tried on a known loop. */
void check_tracing(void);

/* How the program and its libraries were built. Returns whether it can run on the runtime.
 * `through_loader` is for a command that starts with `rettoken run`. */
bool check_build(const char *path, bool through_loader);

/* Runs the program on the input as a fuzzer would, and says whether it can be reset. */
void check_reset(const struct invocation *invocation, const char *input);

#endif
