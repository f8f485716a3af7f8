/* The ways out of a program that run no exit handlers. */
#include "intercept/intercept.h"
#include "trace/flush.h"

#define EXIT(name)                                                                                 \
  INTERCEPT(void, name, int status) {                                                              \
    flush_branches();                                                                              \
    REAL(name)(status);                                                                            \
  }
EXIT(_exit)
EXIT(_Exit)
