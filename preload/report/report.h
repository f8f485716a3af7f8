/* Reports, in AddressSanitizer's line shapes. Each prints one error and ends the process, but
 * those that are RECOVERABLE return if the run is to go on; see recovery.h. */
#ifndef RETTOKEN_REPORT_REPORT_H
#define RETTOKEN_REPORT_REPORT_H

#include "base/process.h"
#include "heap/heap.h"
#include "poison/stack.h"

#include <signal.h>

#define REPORT __attribute__((noreturn, cold)) void
#define RECOVERABLE __attribute__((cold)) void

struct access {
  uintptr_t address; /* the one that the report's first line names */
  size_t size;
  bool write;
  uintptr_t bad_byte;
};

/* `object` is what a stack token guards. `context` is that of the fault, or NULL. */
RECOVERABLE report_access(const struct access *access, const struct stack_object *object,
                          const ucontext_t *context);
RECOVERABLE report_dead_variable(const char *name, size_t size, bool write);
REPORT report_negative_size(uintptr_t start, size_t size);
RECOVERABLE report_overlap(const char *function, struct range to, struct range from);
RECOVERABLE report_free(enum free_error error, const void *pointer, const struct claim *claim);
RECOVERABLE report_not_owned(const char *function, const void *pointer);
REPORT report_no_memory(size_t size);
REPORT report_signal(const siginfo_t *info, const ucontext_t *context);
/* Ends the run without a report if the option ignore names the signal's place. */
void report_excuse_signal(const siginfo_t *info, const ucontext_t *context);
/* Under a fuzzer, for a signal that is not to be reported: keeps its report for the campaign, and
 * ends the process by that signal. */
REPORT report_signal_silently(const siginfo_t *info, const ucontext_t *context);

/* Under a fuzzer: whether the calling thread is in the middle of a report. */
bool report_is_underway(void);
/* For a thread that wants to exit although this_run.failed is set: lets the report get out, and
 * ends the process as a crash. */
REPORT report_instead_of_exit(void);

/* Call before a run ends of its own accord. It does not return if an error has been found. */
static inline void report_refuse_clean_end(void) {
  if (UNLIKELY(this_run.failed)) report_instead_of_exit();
}

/* Has a function of the runtime's called at the start of every report. */
void report_add_preparation(void (*function)(void));

/* These two print and return. */
void report_print_stack(void);
void report_print_address(uintptr_t address);

/* Set by the program, through the sanitizer interface. */
extern void (*report_text_callback)(const char *text);
extern void (*report_death_callback)(void);

#endif
