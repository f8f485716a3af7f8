/* Fatal signals. */
#ifndef RETTOKEN_INTERCEPT_SIGNALS_H
#define RETTOKEN_INTERCEPT_SIGNALS_H

/* Installs the handlers and the main thread's signal stack. */
void signals_init(void);

#endif
