/* A run without a fork server has nobody to clean up after it. So it goes on in a child, and the
 * process that the user started waits for that. */
#ifndef RETTOKEN_START_WAITING_PARENT_H
#define RETTOKEN_START_WAITING_PARENT_H

/* Returns only in the child. The parent passes signals on to it, calls `after_run` however it has
 * ended, and then ends in the same way. */
void waiting_parent_start(void (*after_run)(void));

#endif
