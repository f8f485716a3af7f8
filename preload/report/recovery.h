/* Decides whether a run goes on after an error: because the option ignore or a suppression names
 * its place, or because of halt_on_error=0. */
#ifndef RETTOKEN_REPORT_RECOVERY_H
#define RETTOKEN_REPORT_RECOVERY_H

#include "report/stack.h"

#include <ucontext.h>

/* Reads the lists. A bad one ends the process. */
void recovery_init(void);

/* Whether halt_on_error=0 can take effect. */
bool recovery_is_built_in(void);

enum recovery {
  RECOVERY_NONE,         /* report the error, and end */
  RECOVERY_AFTER_REPORT, /* report it, and go on */
  RECOVERY_SILENT,       /* only go on */
};

/* For an error on the calling thread's stack. `context` is that of its fault, or NULL. Suppressions
 * apply only to the errors in a range that a function of libc's is given. It keeps errno. */
enum recovery recovery_judge(const char *kind, const ucontext_t *context, bool of_range);

/* The same by the option ignore alone. */
bool recovery_ignores(const char *kind, const ucontext_t *context);
bool recovery_ignores_at(const char *kind, const struct stack *stack);

/* Ends the run after an error that was let go, but that no program can get past. That is a clean
 * end, unless an error has been reported. A runner is spared only if its memory `is_intact`. */
__attribute__((noreturn)) void recovery_end_run(bool is_intact);

/* If set, that calls it first. It is for an engine that runs many inputs in one call of main, and
 * need not return. */
extern void (*recovery_on_early_end)(void);

/* For a report: the line about the errors that were ignored before it, if any. */
void recovery_print_earlier(void);

/* Call before an exit. Outside a fuzzer it says what was ignored. */
void recovery_note_exit(void);

#endif
