#ifndef RETTOKEN_INTERCEPT_FORKS_H
#define RETTOKEN_INTERCEPT_FORKS_H

/* Registers the runtime's fork handlers, once. */
void forks_init(void);

#endif
