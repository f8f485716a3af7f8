/* What every interceptor is made of: its definition, the function behind it, and range checks.
 *
 * Check a buffer before the call that writes it: tokens lie in the program's memory, so an overflow
 * destroys its own evidence. Interceptors may run before any constructor, in any thread and in
 * signal handlers. Nothing here changes errno. Inside the runtime, the plain names memcpy, memmove,
 * memset, memcmp and strlen reach unchecked versions, except in the file that defines their
 * interceptors. */
#ifndef RETTOKEN_INTERCEPT_INTERCEPT_H
#define RETTOKEN_INTERCEPT_INTERCEPT_H

#include "base/real.h"
#include "intercept/check.h"

/* Opens the definition of the exported function `name`. Its C name differs, so the compiler does
 * not take it for a built-in and libc's own declaration cannot conflict with it. */
#define INTERCEPT(type, name, ...)                                                                 \
  DECLARE_REAL(type, name, __VA_ARGS__);                                                           \
  EXPORT type intercept_##name(__VA_ARGS__) __asm__(#name);                                        \
  type intercept_##name(__VA_ARGS__)

#endif
