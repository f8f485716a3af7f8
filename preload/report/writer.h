/* What all reports share. The first thread to find an error becomes the reporter, and any other
 * waits. The reporter takes its stack trace, prints the first and last lines around the error's
 * own, and ends the process. */
#ifndef RETTOKEN_REPORT_WRITER_H
#define RETTOKEN_REPORT_WRITER_H

#include "report/report.h"
#include "report/stack.h"

/* The report that is being written. Only the reporter may touch it. */
struct report {
  const char *kind;
  const ucontext_t *context; /* of the fault, or NULL */
  uintptr_t pc, sp;          /* of the program's innermost frame */
  uintptr_t dump_around;     /* `print` sets it to have the words there shown */
};
extern struct report report;

/* print(details) goes on from "ERROR: AddressSanitizer: " and stops before the summary. */
REPORT writer_report(const char *kind, void (*print)(const void *), const void *details,
                     const ucontext_t *context);

/* The same, but it returns if the run is to go on. `of_range` is for recovery_judge. */
RECOVERABLE writer_report_or_go_on(const char *kind, void (*print)(const void *),
                                   const void *details, const ucontext_t *context, bool of_range);

/* For an error that no run can get past. It belongs to `stack`, or with NULL to the present one. If
 * the option ignore names its place, the run ends without a report. */
REPORT writer_report_at(const char *kind, void (*print)(const void *), const void *details,
                        const struct stack *stack);

/* The same in UBSan's line shapes: `print` begins the first line. `caller` is the return address
 * of UBSan's call to the runtime. */
REPORT writer_report_ubsan(const char *kind, void (*print)(const void *), const void *details,
                           uintptr_t caller);

/* Keeps the report for the campaign without printing it, and ends the process by that signal. */
REPORT writer_keep_signal(const char *kind, void (*print)(const void *), const siginfo_t *info,
                          const ucontext_t *context);

/* For `print`: the stack on which the error happened. */
void writer_print_stack(void);

/* For `print`: the first lines of a bad access, and that stack. report.c defines it. */
void report_print_access(uintptr_t address, size_t size, bool write);

/* For output that does not end the process: makes the caller the reporter while print(data)
 * runs. */
void writer_print_and_return(void (*print)(void *), void *data);

/* Calls a function on a stack that has room for the symbolizer, and returns. */
void writer_call_with_room(long (*function)(void *));

/* Whether a fault was that of a write which may have damaged any memory on its way. */
bool writer_fault_was_wild(const ucontext_t *context);

/* Whether some thread is writing a report. */
bool writer_is_busy(void);

/* The line that names rettoken. */
void writer_print_origin(void);

/* Ends the process as after a report. */
REPORT writer_end_process(void);

#endif
