/* Interceptors let libc find a string's end, and check the string afterwards. Tokens hold few
 * zeros, so libc may follow an unterminated string to the end of the open heap, and fault there.
 * That would be reported as a wild read, which says nothing of the block. */
#ifndef RETTOKEN_INTERCEPT_OVERRUN_H
#define RETTOKEN_INTERCEPT_OVERRUN_H

#include "base/sys.h"

/* For the handler of a read that has faulted at `address`. If it is such a search, this gives it
 * a terminator to find and returns true. The interceptor's check then reports the string. */
bool overrun_terminate(uintptr_t address);

#endif
