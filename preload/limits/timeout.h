/* The option timeout_ms: reports a run that lasts too long, with the stack where it spins. */
#ifndef RETTOKEN_LIMITS_TIMEOUT_H
#define RETTOKEN_LIMITS_TIMEOUT_H

/* Starts the run's clock, if the option is set. */
void timeout_start(void);

/* A child of the run has the same deadline. */
void timeout_after_fork(void);

/* Call before an exit. It does not return if the time is up. */
void timeout_refuse_exit(void);

#endif
