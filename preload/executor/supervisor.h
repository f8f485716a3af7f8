/* The server's loop: await a request, fork, relay the pid and the status. */
#ifndef RETTOKEN_EXECUTOR_SUPERVISOR_H
#define RETTOKEN_EXECUTOR_SUPERVISOR_H

#include "server/shared.h"

/* Returns only in a child, with how that child is to run inputs. */
enum executor supervisor_run(void);

#endif
