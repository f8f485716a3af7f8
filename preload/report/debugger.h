/* What a debugger needs of a report: ASan's functions to break on, and a core file of modest size.
 */
#ifndef RETTOKEN_REPORT_DEBUGGER_H
#define RETTOKEN_REPORT_DEBUGGER_H

void debugger_init(void);

/* Call before a report is printed. The program's own __asan_on_error is called too. */
void debugger_note_error(void);

/* Call before the process ends because of a report. */
void debugger_note_death(void);

/* Leaves the heap's unused part out of core files. The heap must not be needed again. */
void debugger_trim_core(void);

#endif
