/* The kernel hands over the last branch record (LBR) only with a sample, so the branches after a
 * run's last sample would be lost. To flush them, the run takes enough extra branches to cause one
 * more. Those lie in the runtime, which is never traced. */
#ifndef RETTOKEN_TRACING_FLUSH_H
#define RETTOKEN_TRACING_FLUSH_H

/* Flushes from now on: at exit, after every handler that is registered later, and before a
 * report. */
void flush_at_exit(unsigned lbr_depth);

/* Flushes on the signals of a crash, and then does what their present actions would. */
void flush_on_signals(void);

/* Does nothing before flush_at_exit. Safe in a signal handler. */
void flush_branches(void);

#endif
