/* The ways out of a program. Under a fuzzer none of them is open once an error has been found,
 * neither to a callback of the report nor to another thread. */
#include "intercept/intercept.h"
#include "report/report.h"
#include "tracing/flush.h"

/* As a destructor it covers exit, and the return from main. */
__attribute__((destructor)) static void refuse_exit_after_error(void) { report_refuse_clean_end(); }

/* These run no exit handlers. */
#define EXIT(name)                                                                                 \
  INTERCEPT(void, name, int status) {                                                              \
    report_refuse_clean_end();                                                                     \
    flush_branches();                                                                              \
    REAL(name)(status);                                                                            \
  }
EXIT(_exit)
EXIT(_Exit)
