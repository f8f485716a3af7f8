/* What the rules for descriptors offer to the others. */
#ifndef RETTOKEN_EXECUTOR_SYSCALLS_RULES_DESCRIPTORS_H
#define RETTOKEN_EXECUTOR_SYSCALLS_RULES_DESCRIPTORS_H

#include "executor/syscalls/rule.h"
#include "server/descriptors.h"

bool ioctl_asks_about_terminal(const struct call *call);

/* In the start-up. It may use only the files that it has opened itself, and just to read them. */
enum { MOST_OPENED_IN_START_UP = 48 };
void start_up_note_opened(int fd);
bool start_up_has_opened(long fd);
/* Whether even asking about `fd` would tell of the input, or of the fuzzer. */
bool start_up_must_not_see(long fd);

/* In a run. What `fd` is now, which is DESCRIPTOR_NEW once the run has closed an old one. */
enum descriptor_kind run_descriptor_kind(long fd);
/* Returns `result`. If it is a descriptor, that is closed at the run's end. */
long run_note_opened(long result);

#endif
