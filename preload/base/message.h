/* The runtime's own words to the user, as opposed to reports on the program.
 *
 * A message is one line, "rettoken: ...", on stderr. A fuzzer discards its target's stderr, so
 * under one each distinct line also goes to rettoken.log in the instance's folder, and to the
 * fuzzer's own stderr. Nothing here allocates or changes errno. */
#ifndef RETTOKEN_BASE_MESSAGE_H
#define RETTOKEN_BASE_MESSAGE_H

#include <stdint.h>

void message_warn(const char *format, ...) __attribute__((cold, format(printf, 1, 2)));

/* Gives a message and exits with status 1. */
void sys_fatal(const char *format, ...) __attribute__((noreturn, cold, format(printf, 1, 2)));

/* The hashes of the lines that the fuzzer's stderr has had. When it is full, warnings stop. */
struct message_history {
  uint64_t lines[16];
};

/* Moves the history to memory that outlasts a run, so that runs do not repeat one another. */
void message_share_history(struct message_history *shared);

#endif
